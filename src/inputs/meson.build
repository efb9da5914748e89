sources += files(
  'decompressor.c',
  'file_kind.c',
  'gather.c',
  'input_file.c',
  'input_list.c',
  'input_reader.c',
  'member_names.c',
  'pack_inputs.c',
  'piped_input.c',
  'scratch.c',
  'side_by_side.c',
  'unpacked_input.c',
)
