sources += files(
  'branches.c',
  'event_match.c',
  'merge.c',
  'merge_code.c',
  'merge_events.c',
  'merge_functions.c',
  'name_stem.c',
  'profile.c',
)
