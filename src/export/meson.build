sources += files(
  'firefox.c',
  'firefox_tables.c',
  'folded.c',
  'format.c',
  'gzip.c',
  'json.c',
  'jsonl.c',
  'pprof.c',
  'protobuf.c',
  'sink.c',
  'speedscope.c',
  'string_table.c',
  'svg.c',
  'threads.c',
)
libraries += dependency('zlib')

assets = {
  'asset_svg_script': files('web/svg.js'),
  'asset_svg_style': files('web/svg.css'),
}
foreach name, inputs : assets
  sources += custom_target(
    input: inputs,
    output: name + '.c',
    command: [find_program('python3'), files('web/embed.py'), '@OUTPUT@', name, '@INPUT@'],
  )
endforeach
