sources += files(
  'arguments.c',
  'callchain.c',
  'handlers.c',
  'interpreter.c',
  'pickle.c',
  'sample_dict.c',
  'skeleton.c',
)

foreach module : ['driver', 'db_export', 'Core', 'EventClass', 'Util', 'perf_trace_context']
  name = 'python_' + module.to_lower()
  sources += custom_target(
    input: 'python' / module + '.py',
    output: name + '.c',
    command: [find_program('python3'), files('../export/web/embed.py'), '@OUTPUT@', name, '@INPUT@'],
  )
endforeach
