# For a wheel, the package is installed. For the tests, it can be imported from this folder of the build.
is_wheel = get_option('wheel')
if is_wheel
  python = import('python').find_installation()
  python_headers = python.dependency()
  site = python.get_install_dir(pure: false)
else
  python_headers = dependency('python3', method: 'pkg-config').partial_dependency(compile_args: true)
  site = ''
endif
python_headers = python_headers.as_system()
native_sources = files('native/arrow_stream.c', 'native/module.c', 'native/samples.c', 'native/values.c')
native_exports = meson.current_source_dir() / 'native/native.map'

subdir('reperf')
subdir('pyspark_reperf')
