python_tests += files('test_cap.py', 'test_via.py', 'test_via_window.py')
