sources += files(
  'aarch64.c',
  'arch.c',
  'arm.c',
  'i386.c',
  'mips64.c',
  'plt_stub.c',
  'ppc64.c',
  'riscv64.c',
  's390x.c',
  'x86_64.c',
)
