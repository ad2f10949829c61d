foreach name : ['path-tree', 'stack-tables', 'stack-graphs', 'stack-charts']
  c_tests += {
    'name': name,
    'sources': files('test-' + name + '.c', 'shop.c'),
    'dependencies': [probe_dep],
  }
endforeach
python_tests += files('test_commands.py')
