sources += files(
  'alloc.c',
  'arena.c',
  'buffer.c',
  'build_id.c',
  'coarse_index.c',
  'decompress.c',
  'decompress_file.c',
  'error.c',
  'fatal.c',
  'file.c',
  'hash.c',
  'json.c',
  'notes.c',
  'output.c',
  'parallel.c',
  'partial_inflate.c',
  'patterns.c',
  'sort.c',
  'stack_end.c',
  'sparse.c',
  'staged_file.c',
  'strings.c',
  'table.c',
  'text_file.c',
  'utf8.c',
)
libraries += dependency('libdeflate')
libraries += dependency('libisal')
libraries += dependency('libzstd')
libraries += dependency('zlib')
# Few runs need it, and every shared library slows each start.
libraries += cc.find_library('lzma', static: true)
