c_tests += [
  {'name': 'heap-graph', 'sources': files('test-graph.c', 'scratch-heap.c'), 'dependencies': [analysis_dep]},
  {'name': 'heap-reports', 'sources': files('test-reports.c', 'scratch-heap.c'), 'dependencies': [reports_dep]},
]
python_tests += files('test_gcdump.py', 'test_leaks.py', 'test_scenarios.py', 'test_services.py')

executable('time-heap-reports', 'time-reports.c', dependencies: reports_dep)
