# Each is NAME_fuzzer.c. Inputs that once found a fault are kept in inputs/NAME.
fuzzers = [
  'dwarf',
  'elf',
  'jit_map',
  'jitdump',
  'kallsyms',
  'pack',
  'proguard',
  'recording',
  'unwind',
]

foreach name : fuzzers
  executable(
    name + '_fuzzer',
    name + '_fuzzer.c',
    dependencies: core,
    link_args: '-fsanitize=fuzzer',
  )
endforeach
