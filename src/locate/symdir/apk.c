#include "locate/symdir/apk.h"

#include "image/zip.h"
#include "locate/evidence/mapped_range.h"
#include "locate/locate.h"
#include "locate/symdir/symdirs.h"

struct apk_search {
	const struct locator *locator;
	const char *path;
	struct mapped_range range;
	struct apk_library *found;
	struct build_id build; /* Of what has been found. */
	bool is_ambiguous;
};

void apk_library_free(struct apk_library *library)
{
	free(library->path);
	free(library->apk);
	*library = (struct apk_library){ 0 };
}

/* What tells builds apart: the id, or for want of one the contents. */
static struct build_id build_of(const struct elf_file *elf)
{
	uint64_t hash = elf->build_id.size ? 0 : hash_bytes(elf->bytes.data, elf->bytes.size);

	return elf->build_id.size ? elf->build_id
				  : build_id_from((struct bytes){ (uint8_t *)&hash, sizeof(hash) });
}

static void accept_library(struct apk_search *search, const char *apk, struct bytes name,
			   const struct elf_file *elf, uint64_t offset)
{
	struct build_id build = build_of(elf);

	if (!search->found->path) {
		*search->found =
			(struct apk_library){ must_format("%s" ZIP_SEPARATOR "%.*s", search->path,
							  (int)name.size, name.data),
					      must_strdup(apk), offset, elf->build_id };
		search->build = build;
	} else if (!search->is_ambiguous && !build_id_equals(&build, &search->build)) {
		search->is_ambiguous = true;
		notes_add(search->locator->notes,
			  "%s may be %s or %s, as no build id was recorded; leave only the APK "
			  "that ran under --symdir, or put it under --symfs",
			  search->path, search->found->apk, apk);
	}
}

static void try_member(struct apk_search *search, const char *apk, struct bytes zip,
		       const struct zip_member *member)
{
	struct bytes content = zip_stored_bytes(zip, member);
	uint64_t offset = content.size ? (uint64_t)(content.data - zip.data) : 0;
	struct mapped_range range = { search->range.start - offset, search->range.end - offset };
	struct elf_file *elf;
	struct error ignored;

	if (range.start >= content.size || !elf_open_memory(apk, content, &elf, &ignored))
		return;
	if (locator_can_run(search->locator, elf) && mapped_range_fits(&range, elf))
		accept_library(search, apk, member->name, elf, offset);
	elf_free(elf);
}

static void try_apk(struct apk_search *search, const char *apk)
{
	struct zip_member member;
	struct mapped_file file;
	struct error err;

	if (!file_map(apk, &file, &err)) {
		notes_keep_exhaustion(search->locator->notes, &err);
		return;
	}
	for (struct zip_listing listing = zip_list(file.bytes); zip_next(&listing, &member);) {
		/* The header's own size is not known without a look at it, which is kept rare. */
		if (member.is_stored && member.header_offset < search->range.start &&
		    search->range.start - member.header_offset <
			    member.stored_size + 3 * (uint64_t)UINT16_MAX)
			try_member(search, apk, file.bytes, &member);
	}
	file_unmap(&file);
}

bool apk_find_library(const struct locator *locator, const char *path, struct mapped_range range,
		      struct apk_library *out)
{
	struct apk_search search = {
		.locator = locator, .path = path, .range = range, .found = out
	};
	AUTO_SYMDIR_FILES struct symdir_files apks = { 0 };
	AUTO_PATHS struct path_list places = { 0 };

	*out = (struct apk_library){ 0 };
	search_symfs(&places, locator, path);
	if (locator->is_local)
		path_list_add(&places, "%s", path);
	for (size_t i = 0; i < places.paths.count && !out->path; i++)
		try_apk(&search, places.paths.items[i]);
	if (!out->path)
		apks = symdirs_apks(locator->options->symdirs, locator->notes);
	vector_for_each(apk, &apks.all)
		try_apk(&search, (*apk)->path);
	if (search.is_ambiguous)
		apk_library_free(out);
	return out->path;
}
