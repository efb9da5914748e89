sources += files(
  'binaries.c',
  'blocks.c',
  'frames_read.c',
  'frames_write.c',
  'header.c',
  'members.c',
  'reader.c',
  'sections.c',
  'stacks.c',
  'tail_calls.c',
  'writer.c',
)
