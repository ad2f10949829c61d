python_tests += files(
  'test_counts.py',
  'test_filters.py',
  'test_switches.py',
  'test_times.py',
  'test_trace.py',
)
