# It has the engine inside, so that a wheel needs no libreperf.
shared_module(
  '_native',
  native_sources,
  name_prefix: '',
  name_suffix: 'abi3.so',
  dependencies: [api, python_headers],
  link_args: '-Wl,--version-script=' + native_exports,
  link_depends: native_exports,
  install: is_wheel,
  install_dir: site / 'reperf',
)
modules = [
  '__init__.py',
  '_binary.py',
  '_calls.py',
  '_compare.py',
  '_errors.py',
  '_flame_graph.py',
  '_native.pyi',
  '_profile.py',
  '_samples.py',
  '_sums.py',
  'py.typed',
  'spark.py',
]
if is_wheel
  python.install_sources(modules, subdir: 'reperf', pure: false)
else
  foreach name : modules
    import('fs').copyfile(name)
  endforeach
endif
