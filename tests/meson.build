# Each folder appends to these lists.
#   c_tests: {'name': ..., 'sources': files(...), 'dependencies': [...]}, a GLib test program
#   python_tests: files(...), each run by pytest
c_tests = []
python_tests = []

foreach area : ['core', 'profiler', 'collector', 'remote', 'population', 'stacks', 'heap', 'traces', 'clrlog', 'window', 'windows', 'calls', 'callviews', 'packages']
  subdir(area)
endforeach

subdir('fuzz')

test_env = environment({
  'TENURE_BUILD_DIR': meson.project_build_root(),
  'G_TEST_SRCDIR': meson.current_source_dir(),
  'G_DEBUG': 'fatal-criticals',
  'LC_ALL': 'C.UTF-8',
  'PYTHONPATH': meson.current_source_dir(),
  'PYTHONDONTWRITEBYTECODE': '1',
})

support_dep = declare_dependency(
  link_with: static_library('test-support', 'support/scratch-recording.c', dependencies: model_dep),
  include_directories: include_directories('.'),
  dependencies: model_dep,
)

foreach spec : c_tests
  program = executable('test-' + spec['name'], spec['sources'],
    dependencies: [support_dep, spec['dependencies']],
  )
  # Run by itself, a program draws another seed each time.
  test(spec['name'], program, args: '--seed=R02S0123456789abcdef0123456789abcdef',
    env: test_env,
    protocol: 'tap',
    timeout: 300,
  )
endforeach

python = find_program('/usr/bin/python3', 'python3', required: false, disabler: true)

foreach script : python_tests
  test(fs.name(fs.parent(script)) + '-' + fs.stem(script).substring(5).replace('_', '-'), python,
    args: ['-m', 'pytest', '-p', 'no:cacheprovider', '--tap', script],
    env: test_env,
    protocol: 'tap',
    timeout: 600,
  )
endforeach

executable('dense-recording', 'benchmarks/workloads/dense-recording.c', dependencies: model_dep)

foreach name : ['recording', 'windows', 'snapshot', 'heap', 'clrlog', 'traces', 'views', 'calls', 'endurance', 'soak']
  benchmark(name, python, args: files('benchmarks' / name + '.py'), env: test_env, timeout: 0, verbose: true)
endforeach
