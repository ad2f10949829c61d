c_tests += [
  {'name': 'record-options', 'sources': files('test-options.c'), 'dependencies': [collector_dep]},
  {'name': 'session', 'sources': files('test-session.c'), 'dependencies': [session_dep]},
]
python_tests += files('test_attach.py', 'test_collect.py', 'test_mishaps.py', 'test_outputs.py', 'test_run.py')
