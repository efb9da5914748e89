sources += files(
  'jit_replay.c',
  'machine.c',
  'mappings.c',
  'moved_text.c',
  'runtime.c',
  'space.c',
  'thread_name.c',
  'user_memory.c',
)
