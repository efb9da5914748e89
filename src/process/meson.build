sources += files(
  'jit_replay.c',
  'machine.c',
  'mappings.c',
  'space.c',
  'thread_name.c',
)
