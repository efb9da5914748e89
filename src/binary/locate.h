/* Finding the files of a binary, and proving that they are the right ones. */
#pragma once

#include "binary/binary_set.h"

/* Each sets the binary's status, and its image or problem. */
void locate_file(struct binary *binary);
void locate_vdso(struct binary *binary);

/* For a binary with an image. The caller owns the result, which may be NULL. */
struct elf_file *locate_debug_file(struct binary *binary);
/* The debug file with this build id, or NULL. The caller owns it. */
struct elf_file *locate_debug_file_by_id(const struct binary_set *set, const struct build_id *id);
