probe_dep = declare_dependency(
  link_with: static_library('chart-probe', 'chart-probe.c', 'shop-view.c',
    include_directories: '..',
    dependencies: [reports_dep, model_dep],
  ),
  dependencies: reports_dep,
)

foreach name : ['chart-base', 'object-views', 'time-views']
  c_tests += {'name': name, 'sources': files('test-' + name + '.c'), 'dependencies': [probe_dep]}
endforeach

executable('frame-times', 'frame-times.c', dependencies: reports_dep)

python_tests += files('test_real_objects.py')
