project('tenure', 'c',
  version: '0.1.0',
  license: 'MIT',
  meson_version: '>= 1.0.0',
  default_options: ['c_std=gnu11', 'warning_level=2', 'buildtype=debugoptimized'],
)

gnome = import('gnome')
i18n = import('i18n')
fs = import('fs')
cc = meson.get_compiler('c')

app_id = 'io.github.tenure_profiler.Tenure'
pkglibdir = get_option('libdir') / 'tenure'
pkgdatadir = get_option('datadir') / 'tenure'

add_project_arguments(
  '-D_GNU_SOURCE',
  '-DGLIB_VERSION_MIN_REQUIRED=GLIB_VERSION_2_74',
  '-DGLIB_VERSION_MAX_ALLOWED=GLIB_VERSION_2_74',
  '-DGETTEXT_PACKAGE="tenure"',
  cc.get_supported_arguments(
    '-Wformat=2',
    '-Wno-format-nonliteral',
    '-Wmissing-prototypes',
    '-Wshadow',
    '-Wvla',
    '-Wno-missing-field-initializers',
    '-Wno-unused-parameter',
  ),
  language: 'c',
)

math_dep = cc.find_library('m', required: false)
threads_dep = dependency('threads')

if get_option('collector_only')
  subdir('src')
  subdir_done()
endif

gio_dep = dependency('gio-unix-2.0', version: '>= 2.74', include_type: 'system')
sqlite_dep = dependency('sqlite3', version: '>= 3.37', include_type: 'system')
zstd_dep = dependency('libzstd', include_type: 'system')
pangocairo_dep = dependency('pangocairo', include_type: 'system')

subdir('src')
subdir('data')
subdir('data/sample')
subdir('data/monitor')
subdir('data/man')
subdir('data/completion')
subdir('po')
subdir('tests')
