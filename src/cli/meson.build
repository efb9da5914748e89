cli_sources = files(
  'arguments.c',
  'command_table.c',
  'evlist.c',
  'help.c',
  'main.c',
  'option_table.c',
)
