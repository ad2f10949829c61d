python_tests += files(
  'test_control.py',
  'test_corners.py',
  'test_event_sessions.py',
  'test_exactness.py',
  'test_journal.py',
  'test_snapshots.py',
  'test_stacks.py',
)
