sources += files(
  'advice.c',
  'listing_style.c',
  'short_name.c',
  'summary.c',
)
