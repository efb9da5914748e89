api_sources = files(
  'binary.c',
  'call.c',
  'commands.c',
  'fatal.c',
  'frame.c',
  'input.c',
  'job.c',
  'profile.c',
  'samples/arrow.c',
  'samples/columns.c',
  'samples/row_maker.c',
  'samples/stream.c',
  'stacks.c',
  'store.c',
)
# The ABI is read from the debug data, so these have it in every build.
api_objects = static_library('reperf-api', api_sources, c_args: '-g', dependencies: commands)
api = declare_dependency(link_whole: api_objects, dependencies: commands)
if get_option('wheel')
  subdir_done()
endif

# It is linked from the objects of the program, and so is compiled no second time.
version_script = meson.current_source_dir() / 'reperf.map'
libreperf = shared_library(
  'reperf',
  dependencies: api,
  link_args: '-Wl,--version-script=' + version_script,
  link_depends: version_script,
  version: '1.0.0',
  install: true,
)
install_headers('reperf.h')
import('pkgconfig').generate(
  name: 'reperf',
  description: 'Reads perf recordings of any architecture',
  libraries: ['-L${libdir}', '-lreperf'],
)
