sources += files(
  'event_choice.c',
  'firefox.c',
  'firefox_tables.c',
  'folded.c',
  'format.c',
  'gzip.c',
  'html.c',
  'html_listings.c',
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
  'asset_report_body': files('web/report.html'),
  'asset_report_script': files(
    'web/elements.js',
    'web/matcher.js',
    'web/names.js',
    'web/profile.js',
    'web/frames.js',
    'web/change.js',
    'web/flame_view.js',
    'web/tables.js',
    'web/listing.js',
    'web/overview.js',
    'web/report.js',
  ),
  'asset_report_style': files('web/report.css'),
  'asset_svg_script': files('web/matcher.js', 'web/names.js', 'web/svg.js'),
  'asset_svg_style': files('web/svg.css'),
}
foreach name, inputs : assets
  sources += custom_target(
    input: inputs,
    output: name + '.c',
    command: [find_program('python3'), files('web/embed.py'), '@OUTPUT@', name, '@INPUT@'],
  )
endforeach
