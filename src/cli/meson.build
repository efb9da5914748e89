cli_sources = files(
  'analysis.c',
  'arguments.c',
  'command_table.c',
  'evlist.c',
  'help.c',
  'main.c',
  'option_table.c',
  'script.c',
)
