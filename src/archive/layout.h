/* The members of an archive. docs/archives.md describes them. */
#pragma once

/* Raise it when an older reperf would misread a new archive. */
#define ARCHIVE_FORMAT 1

#define MEMBER_FORMAT "reperf-archive"
#define MEMBER_RECORDING "perf.data"
#define MEMBER_KALLSYMS "kallsyms"
#define MEMBER_VMLINUX "vmlinux"
#define MEMBER_SYMFS "symfs"
