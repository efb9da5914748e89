sources += files(
  'attr_fields.c',
  'evlist.c',
  'header.c',
  'tracepoint.c',
  'tracepoint_guard.c',
)
libraries += dependency('libtraceevent', include_type: 'system')
