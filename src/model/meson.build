sources += files(
  'flame.c',
  'labels.c',
  'prefix_tree.c',
  'diagnosis.c',
  'summary.c',
)
