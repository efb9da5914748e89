sources += files(
  'batch.c',
  'batch_queue.c',
  'census.c',
  'filter.c',
  'frame_name.c',
  'pipeline.c',
  'profile.c',
  'profile_names.c',
  'resolver.c',
  'session.c',
  'source_files.c',
  'timing.c',
)
