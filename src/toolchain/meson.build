sources += files(
  'child.c',
  'code_elf.c',
  'objdump.c',
  'objdump_text.c',
  'spawn.c',
  'tool_search.c',
)
