sources += files(
  'demangle.c',
  'elf_file.c',
)
libraries += cc.find_library('iberty')
subdir('dwarf')
