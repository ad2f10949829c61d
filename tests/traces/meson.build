c_tests += [
  {'name': 'decoder', 'sources': files('test-decoder.c'), 'dependencies': [readers_dep, analysis_dep]},
  {'name': 'providers', 'sources': files('test-providers.c'), 'dependencies': [collector_dep]},
  {'name': 'xpress', 'sources': files('test-xpress.c'), 'dependencies': [readers_dep]},
]
python_tests += files('test_corpus.py', 'test_formats.py', 'test_runtimes.py')
executable('repeat-etl', '../benchmarks/workloads/repeat-etl.c', dependencies: readers_dep)
