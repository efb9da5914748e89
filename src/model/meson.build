sources += files(
  'flame.c',
  'labels.c',
  'prefix_tree.c',
  'summary.c',
)
