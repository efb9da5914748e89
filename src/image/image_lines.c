#include "image/image_lines.h"

#include "base/buffer.h"

/* Inflated sections and their indexes, beside the size of the file. */
#define GROWTH 2

struct image_lines {
	struct elf_file elf; /* A copy of the image's headers, which borrows all but the path. */
	struct debug_info *info;
	struct notes notes;
	_Atomic(const struct stored *) stored;
};

static void free_lines(void *value)
{
	struct image_lines *lines = value;

	debug_info_free(lines->info);
	notes_free(&lines->notes);
	free(lines->elf.path);
	free(lines);
}

static void *keep_lines(void *context, size_t *size)
{
	struct image_lines *lines = context;

	*size = GROWTH * lines->elf.bytes.size;
	return lines;
}

/* Every skeleton of a split unit keeps its addresses in .debug_addr. */
static bool may_need_other_files(const struct elf_file *elf)
{
	return elf_find_section(elf, ".debug_addr") || elf_find_section(elf, ".debug_sup") ||
	       elf_find_section(elf, ".gnu_debugaltlink");
}

static void describe_path(struct buffer *variant, const char *path)
{
	buffer_format(variant, "%zu %s", path ? strlen(path) : 0, path ? path : "");
}

static void describe_supplement(void *variant, const char *path, const char *symfs_path)
{
	AUTO_FREE char *version = file_version(path);

	describe_path(variant, version);
	describe_path(variant, symfs_path);
}

struct image_lines *image_lines_open(struct image *image, const struct debug_search *search)
{
	static const struct recipe recipe = { keep_lines, free_lines };
	struct image_lines *fresh = NEW(struct image_lines), *lines;
	struct debug_search own_search = *search;
	AUTO_BUFFER struct buffer variant = { 0 };
	const struct stored *stored;

	fresh->elf = *image_elf(image);
	fresh->elf.path = must_strdup(fresh->elf.path);
	own_search.notes = &fresh->notes;
	fresh->info = debug_info_open(&fresh->elf, &own_search);
	if (may_need_other_files(&fresh->elf)) {
		describe_path(&variant, fresh->elf.path);
		describe_path(&variant, search->symfs);
		describe_path(&variant, search->binary_path);
		describe_path(&variant, search->recorded_path);
		debug_info_extra_files(fresh->info, describe_supplement, &variant);
	}
	stored = image_variant(image, &recipe, buffer_string(&variant), fresh);
	lines = stored->value;
	lines->stored = stored;
	if (lines != fresh)
		free_lines(fresh);
	return lines;
}

struct debug_info *image_lines_info(const struct image_lines *lines)
{
	return lines->info;
}

void image_lines_tell(struct image_lines *lines, struct image *image, struct notes *notes)
{
	if (!lines->notes.has_any)
		return;
	/* The user may put a missing file in place before the next recording is opened. */
	holder_retire(image_holder(image), lines->stored);
	notes_add_all(notes, &lines->notes);
}
