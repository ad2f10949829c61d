c_tests += {'name': 'model', 'sources': files('test-model.c'), 'dependencies': [analysis_dep]}
c_tests += {'name': 'store', 'sources': files('test-store.c'), 'dependencies': [analysis_dep]}
c_tests += {'name': 'steady', 'sources': files('test-steady.c'), 'dependencies': [analysis_dep]}
c_tests += {'name': 'selection', 'sources': files('test-selection.c'), 'dependencies': [analysis_dep]}
c_tests += {'name': 'table', 'sources': files('test-table.c'), 'dependencies': [analysis_dep]}
c_tests += {'name': 'fact-sums', 'sources': files('test-fact-sums.c'), 'dependencies': [analysis_dep]}
python_tests += files('test_check.py', 'test_doubts.py', 'test_commands.py', 'test_exports.py', 'test_released.py', 'test_files.py')
