/*
 * What one ELF file holds. An image knows no recording, so what is read from it is kept in the
 * store for all who open the same file, or an identical copy of a file that has a build id. Any
 * thread may ask, and every answer is valid until image_close().
 */
#pragma once

#include "image/demangle.h"
#include "image/elf/file.h"
#include "image/store.h"

struct image;

/* On success the caller owns *out. The file may be wrapped, as in elf/container.h. */
bool image_open(struct image_store *store, const char *path, struct image **out, struct error *err);
/* The same for a separate debug file, which takes the addresses of code. That may be NULL. */
bool image_open_debug_file(struct image_store *store, const char *path, const struct image *code,
			   struct image **out, struct error *err);
/* For bytes that outlive the store. NULL if they are not an ELF file. */
struct image *image_open_memory(struct image_store *store, const char *name, struct bytes bytes);
/* The file in .gnu_debugdata (MiniDebugInfo), or NULL. The caller owns it. */
struct image *image_open_mini_debug_file(struct image *code);
void image_close(struct image *image); /* Accepts NULL. */

/* With the path and status of the file that this caller opened. NULL for NULL. */
const struct elf_file *image_elf(const struct image *image);
bool image_is_mini_debug_file(const struct image *image); /* False for NULL. */
/* Equal for images that share what is read, and for no others. 0 for NULL. */
size_t image_number(const struct image *image);

/* As demangled_names_get(). */
const char *image_display_name(struct image *image, const char *mangled, enum demangling style);

/*
 * A table that is made from the file once, by a recipe whose context is the struct elf_file. NULL
 * if the recipe gives that. Each call takes a lock, so the caller keeps the answer.
 */
const void *image_table(struct image *image, const struct recipe *recipe);
/* The same for one that depends on more. variant says on what, and the context is the caller's. */
const struct stored *image_variant(struct image *image, const struct recipe *recipe,
				   const char *variant, void *context);
struct holder *image_holder(struct image *image);
