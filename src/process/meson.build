sources += files(
  'machine.c',
  'mappings.c',
  'space.c',
)
