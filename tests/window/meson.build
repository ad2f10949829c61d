if not has_window
  subdir_done()
endif

c_tests += {'name': 'window-row-order', 'sources': files('row-order.c'), 'dependencies': [app_dep]}
python_tests += files('test_data.py', 'test_exploring.py', 'test_guidelines.py',
                      'test_languages.py', 'test_recording.py')
