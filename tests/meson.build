test_libraries = [core, dependency('cmocka')]
# Independent answers, for tests alone.
oracles = [dependency('libdw'), dependency('libelf')]

subdir('unit')
