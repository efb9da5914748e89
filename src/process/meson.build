sources += files(
  'jit_replay.c',
  'machine.c',
  'mappings.c',
  'moved_text.c',
  'space.c',
  'thread_name.c',
  'user_memory.c',
)
