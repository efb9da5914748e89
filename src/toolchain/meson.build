sources += files(
  'child.c',
  'spawn.c',
  'tool_search.c',
)
