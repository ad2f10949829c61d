# Every build compiles the target; only clang can link it. See docs/contributing.md.
executable('fuzz-inputs',
  link_whole: static_library('fuzz-target', 'fuzz-inputs.c', dependencies: [readers_dep, reports_dep]),
  dependencies: [readers_dep, reports_dep],
  link_args: '-fsanitize=fuzzer',
  build_by_default: false,
)
