sources += files(
  'code_draw.c',
  'code_page.c',
  'code_view.c',
  'dialog.c',
  'flame_view.c',
  'function_list.c',
  'outline.c',
  'pen.c',
  'report_draw.c',
  'report_settings.c',
  'report_view.c',
  'screen.c',
  'time_strip.c',
)
# Its flags would narrow _GNU_SOURCE, so take only the libraries.
libraries += dependency('ncursesw').partial_dependency(link_args: true, links: true)
