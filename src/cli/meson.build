cli_sources = files(
  'addr2line.c',
  'analysis.c',
  'arguments.c',
  'command_table.c',
  'evlist.c',
  'help.c',
  'main.c',
  'option_table.c',
  'script.c',
)
