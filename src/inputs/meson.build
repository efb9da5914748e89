sources += files(
  'decompressor.c',
  'file_kind.c',
  'gather.c',
  'input_file.c',
  'input_list.c',
  'input_reader.c',
  'scratch.c',
  'unpacked_input.c',
)
