/* ELF files that may be wrapped: compressed as kernel modules are, or in an APK. */
#pragma once

#include "image/elf/file.h"

/* path may have the form "app.apk!/lib/x.so". */
bool elf_container_exists(const char *path);
/* As file_version(). */
char *elf_container_version(const char *path);
/* As elf_open(). The result's bytes are those of the ELF file itself. */
bool elf_container_open(const char *path, struct elf_file **out, struct error *err);
/* The file in .gnu_debugdata (MiniDebugInfo), or NULL. The caller owns it. */
struct elf_file *elf_open_mini_debug_file(const struct elf_file *image);
