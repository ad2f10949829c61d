python_tests += files('test_collector.py', 'test_known.py', 'test_remote.py')
