if is_wheel
  python.install_sources('__init__.py', subdir: 'pyspark_reperf', pure: false)
else
  import('fs').copyfile('__init__.py')
endif
