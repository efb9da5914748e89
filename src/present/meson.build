sources += files(
  'advice.c',
  'change_words.c',
  'key_label.c',
  'key_parts.c',
  'label_place.c',
  'listing_style.c',
  'memory_words.c',
  'remedy.c',
  'origin.c',
  'short_name.c',
  'summary.c',
  'wait_advice.c',
)
