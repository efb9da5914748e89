# tests/unit/test_units.py runs each of these.
unit_tests = [
  'base_test',
  'batch_queue_test',
  'child_test',
  'debug_info_test',
  'image_store_test',
  'printout_test',
  'profile_test',
  'sort_key_test',
]

# Some read their own debug data.
foreach name : unit_tests
  executable(name, name + '.c', c_args: '-g', dependencies: test_libraries + oracles)
endforeach

# These two use only the public header and the shared library.
public = declare_dependency(link_with: libreperf, include_directories: ['../../src/api', includes])
executable('library_test', 'library_test.c', dependencies: [public, dependency('cmocka'), dependency('threads')])
executable('top_functions', '../../docs/examples/top_functions.c', dependencies: public)

# Tools that tests of the unwinder run.
executable('compare_rows', 'compare_rows.c', dependencies: core)
executable('print_cfi', 'print_cfi.c', dependencies: core)
