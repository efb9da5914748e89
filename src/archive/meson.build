sources += files(
  'collect.c',
  'extract.c',
  'members.c',
  'survey.c',
  'write.c',
)
# Only its tar code is linked. The shared library would load a dozen others at every start.
libraries += declare_dependency(
  dependencies: cc.find_library('archive', static: true),
  link_args: ['-Wl,--gc-sections', '-Wl,--exclude-libs,libarchive.a'],
)
