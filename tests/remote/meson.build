python_tests += files('test_via.py')
