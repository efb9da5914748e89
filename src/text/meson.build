sources += files(
  'address_lines.c',
  'attr_fields.c',
  'doctor.c',
  'evlist.c',
  'header.c',
  'script.c',
  'script_extras.c',
  'script_fields.c',
  'script_frames.c',
  'script_records.c',
  'timing.c',
  'tracepoint.c',
  'tracepoint_guard.c',
)
libraries += dependency('libtraceevent', include_type: 'system')
