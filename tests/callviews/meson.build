c_tests += {
  'name': 'call-views',
  'sources': files('test-call-views.c', '../stacks/shop.c'),
  'dependencies': [reports_dep],
}
python_tests += files('test_control.py', 'test_source.py', 'test_views.py')
