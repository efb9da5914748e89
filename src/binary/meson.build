sources += files(
  'binary.c',
  'binary_lines.c',
  'binary_set.c',
  'cache.c',
  'demangle.c',
  'elf_file.c',
  'elf_relocation.c',
  'elf_symbols.c',
  'host.c',
  'kallsyms.c',
  'kernel.c',
  'locate.c',
  'outside_lines.c',
  'plt.c',
  'symtab.c',
  'warm_up.c',
)
libraries += cc.find_library('iberty')
subdir('dwarf')
