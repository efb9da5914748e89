project(
  'reperf',
  'c',
  version: '0.1.0',
  meson_version: '>= 1.0',
  default_options: ['c_std=gnu11', 'warning_level=2', 'werror=true', 'optimization=2', 'debug=true'],
)

cc = meson.get_compiler('c')
add_project_arguments(
  '-D_GNU_SOURCE',
  '-D_FILE_OFFSET_BITS=64',
  '-DREPERF_VERSION="@0@"'.format(meson.project_version()),
  # The program shares its objects with the library, and should lose no inlining by that.
  '-fno-semantic-interposition',
  '-Wshadow',
  '-Wmissing-prototypes',
  '-Wvla',
  language: 'c',
)
# The string instructions with which gcc clears and copies structures take long to start.
add_project_arguments(cc.get_supported_arguments('-mstringop-strategy=libcall'), language: 'c')
if get_option('fuzzers')
  add_project_arguments('-fsanitize=fuzzer-no-link', '-fno-sanitize-recover=all', language: 'c')
endif

# Each folder adds its files and the libraries that they need.
sources = []
libraries = [dependency('threads')]
subdir('src/base')
subdir('src/profile')
subdir('src/arch')
subdir('src/perfdata')
subdir('src/toolchain')
subdir('src/image')
subdir('src/locate')
subdir('src/process')
subdir('src/unwind')
subdir('src/pack')
subdir('src/pipeline')
subdir('src/model')
subdir('src/present')
subdir('src/text')
subdir('src/tui')
subdir('src/export')
subdir('src/archive')
subdir('src/scripting')
subdir('src/inputs')
subdir('src/cli')

includes = include_directories('src')
core = declare_dependency(
  link_with: static_library('reperf', sources, include_directories: includes, dependencies: libraries),
  include_directories: includes,
  dependencies: libraries,
)
commands = declare_dependency(
  link_with: static_library('reperf-commands', cli_sources, dependencies: core),
  dependencies: core,
)
subdir('src/api')
if get_option('wheel')
  subdir('python')
  subdir_done()
endif
reperf = executable('reperf', program_sources, dependencies: commands, install: true)

install_data('README.md', install_dir: get_option('datadir') / 'doc/reperf')
install_subdir('docs', install_dir: get_option('datadir') / 'doc/reperf')
if meson.can_run_host_binaries()
  subdir('packaging')
endif

if get_option('tests')
  subdir('python')
  subdir('tests')
endif
if get_option('fuzzers')
  subdir('tests/fuzz')
endif
