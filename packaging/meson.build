# The man pages and completions. Each is a target, so that `ninja uninstall` knows of it.
man_folder = get_option('mandir') / 'man1'
data_folder = get_option('datadir')
# Debian's zsh looks in different folders for packages and for local installs.
zsh_folder = get_option('prefix') == '/usr' ? 'zsh/vendor-completions' : 'zsh/site-functions'

# Each is a file, its folder, and the words for `reperf generate`.
generated = [
  ['reperf.1', man_folder, ['man']],
  ['reperf', data_folder / 'bash-completion/completions', ['bash']],
  ['reperf.fish', data_folder / 'fish/vendor_completions.d', ['fish']],
  ['_reperf', data_folder / zsh_folder, ['zsh']],
]
# A test compares these with the command table.
foreach name : [
  'addr2line', 'annotate', 'archive', 'buildid-cache', 'buildid-list', 'compare', 'diff', 'doctor',
  'evlist', 'export', 'generate', 'mem-report', 'pack', 'report', 'sched-latency', 'sched-timehist',
  'script',
]
  generated += [['reperf-' + name + '.1', man_folder, ['man', name]]]
endforeach

foreach file : generated
  custom_target('generated-' + file[0],
    output: file[0], command: [reperf, 'generate', file[2]], capture: true,
    install: true, install_dir: file[1])
endforeach
