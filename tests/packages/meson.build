python_tests += files('test_archives.py', 'test_help.py', 'test_installed.py')
