#include "locate/symdir/choice.h"

#include "locate/evidence/mapped_range.h"
#include "locate/symdir/symdirs.h"

/* A file of the right name and machine, for a binary without a recorded build id. */
struct namesake_file {
	struct located found;
	const struct elf_file *elf;
	uint64_t rank; /* The higher, the more speaks for it. */
};

/* Of the files that only have the name, the user hears of one for the right machine, if any. */
static void refuse_other_builds(const struct sought *sought, const struct symdir_files *named,
				struct located *found)
{
	const struct arch *arch = sought->locator->arch;
	const struct symdir_file *nearest = NULL;

	vector_for_each(file, &named->all) {
		if (!(*file)->build_id.size)
			locate_at(sought, (*file)->path, found);
		else if (!nearest || (arch && nearest->machine != arch->elf_machine &&
				      (*file)->machine == arch->elf_machine))
			nearest = *file;
	}
	if (nearest && !found->image)
		locate_at(sought, nearest->path, found);
}

static void locate_by_id(const struct sought *sought, const char *name, struct located *found)
{
	const struct locator *locator = sought->locator;
	struct symdirs *symdirs = locator->options->symdirs;
	AUTO_SYMDIR_FILES struct symdir_files copies =
		symdirs_with_id(symdirs, &sought->identity->build_id, locator->notes);
	AUTO_SYMDIR_FILES struct symdir_files named = { 0 };

	vector_for_each(file, &copies.all)
		locate_at(sought, (*file)->path, found);
	if (!name || copies.all.count)
		return;
	named = symdirs_named(symdirs, name, locator->notes);
	refuse_other_builds(sought, &named, found);
}

/* How many of their last parts two paths have in common. */
static uint32_t common_tail(const char *a, const char *b)
{
	size_t i = strlen(a), j = strlen(b);
	uint32_t parts = 0;

	while (i && j && a[--i] == b[--j])
		parts += a[i] == '/';
	return parts;
}

static uint64_t rank_of(const struct sought *sought, const struct namesake_file *file)
{
	bool has_code = file->found.image;
	bool fits = has_code && mapped_range_fits(&sought->identity->first_range, file->elf);

	return (uint64_t)(has_code + fits) << 32 |
	       common_tail(sought->identity->path, file->elf->path);
}

/* Stripping leaves the code as it was. */
static bool is_same_build(const struct elf_file *a, const struct elf_file *b)
{
	struct bytes x = elf_section_bytes(a, elf_find_section(a, ".text"));
	struct bytes y = elf_section_bytes(b, elf_find_section(b, ".text"));

	if (a->build_id.size && b->build_id.size)
		return build_id_equals(&a->build_id, &b->build_id);
	if (!x.size || !y.size) {
		x = a->bytes;
		y = b->bytes;
	}
	return x.size == y.size && memcmp(x.data, y.data, x.size) == 0;
}

/* The first copy of the likeliest build, or NULL after a refusal if two builds are as likely. */
static struct namesake_file *choose(struct namesake_file *files, size_t count,
				    struct located *found)
{
	struct namesake_file *best = files, *first = files;

	for (size_t i = 0; i < count; i++)
		best = files[i].rank > best->rank ? &files[i] : best;
	for (size_t i = 0; i < count; i++) {
		if (files[i].rank != best->rank || is_same_build(files[i].elf, best->elf))
			continue;
		free(found->problem);
		found->problem = NULL;
		located_refuse(found, BINARY_MISMATCHED,
			       must_format("no build id was recorded to choose between %s and %s",
					   best->elf->path, files[i].elf->path));
		return NULL;
	}
	while (first < best && !(first->found.image && is_same_build(first->elf, best->elf)))
		first++;
	return first;
}

static void locate_by_name(const struct sought *sought, const char *name, struct located *found)
{
	AUTO_SYMDIR_FILES struct symdir_files named =
		symdirs_named(sought->locator->options->symdirs, name, sought->locator->notes);
	AUTO_FREE struct namesake_file *files = must_zalloc(named.all.count, sizeof(*files));
	struct namesake_file *chosen;
	size_t count = 0;

	vector_for_each(candidate, &named.all) {
		struct namesake_file *file = &files[count];

		locate_at(sought, (*candidate)->path, &file->found);
		file->elf = image_elf(file->found.image ?: file->found.debug_file);
		if (file->found.problem)
			located_refuse(found, file->found.refusal, file->found.problem);
		file->found.problem = NULL;
		if (file->elf)
			files[count++].rank = rank_of(sought, file);
	}
	chosen = count ? choose(files, count, found) : NULL;
	if (chosen && chosen->found.image) {
		found->image = chosen->found.image;
		chosen->found.image = NULL;
	} else if (chosen && !found->debug_file) {
		found->debug_file = chosen->found.debug_file;
		chosen->found.debug_file = NULL;
	}
	for (size_t i = 0; i < count; i++)
		located_free(&files[i].found);
}

void locate_in_symdirs(const struct sought *sought, const char *name, struct located *found)
{
	if (found->image || !sought->locator->options->symdirs)
		return;
	if (sought->identity->build_id.size)
		locate_by_id(sought, name, found);
	else if (name)
		locate_by_name(sought, name, found);
}
