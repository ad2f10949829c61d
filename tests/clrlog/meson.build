python_tests += files('test_reader.py', 'test_export.py', 'test_switches.py')
