sources += files(
  'call_tree.c',
  'diagnosis.c',
  'flame.c',
  'histogram.c',
  'key_value.c',
  'labels.c',
  'prefix_tree.c',
  'sort_key.c',
  'summary.c',
  'traces.c',
)
