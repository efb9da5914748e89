sources += files(
  'demangle.c',
  'demangle_escapes.c',
  'dwarf/abbreviations.c',
  'dwarf/debug_file.c',
  'dwarf/debug_info.c',
  'dwarf/entry.c',
  'dwarf/extent.c',
  'dwarf/extra_file.c',
  'dwarf/form.c',
  'dwarf/functions.c',
  'dwarf/line_files.c',
  'dwarf/line_table.c',
  'dwarf/range_index.c',
  'dwarf/split.c',
  'dwarf/supplement.c',
  'dwarf/unit.c',
  'dwarf/unit_index.c',
  'elf/container.c',
  'elf/extra_symbols.c',
  'elf/file.c',
  'elf/layout.c',
  'elf/plt.c',
  'elf/relocation.c',
  'elf/symbols.c',
  'go_table.c',
  'outside_lines.c',
  'store.c',
  'symtab.c',
  'zip.c',
)
libraries += cc.find_library('iberty')
# Only its demangler is wanted. Debian keeps the static library in LLVM's own folder.
llvm_libraries = meson.get_external_property('sys_root', '') + '/usr/lib/llvm-19/lib'
libraries += declare_dependency(
  dependencies: cc.find_library('c++abi', static: true, dirs: llvm_libraries),
  link_args: ['-static-libgcc', '-Wl,--exclude-libs,libc++abi.a'],
)
