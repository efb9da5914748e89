/* Separate debug files. Each is proved by its build id or checksum, so any place may be tried. */
#include <dirent.h>
#include <libdeflate.h>

#include "image/elf/container.h"
#include "locate/locate.h"
#include "locate/places/cache.h"
#include "locate/places/debuginfod.h"
#include "locate/symdir/symdirs.h"

#define DEBUG_ROOT "/usr/lib/debug"

struct debug_hunt {
	struct locator *locator;
	const struct image *code; /* May be NULL. */
	const char *container;	  /* The root of one that still runs, or NULL. */
	struct build_id id;
	struct bytes whole_id; /* Empty without the code, as the recording may have cut it short. */
	const char *link_name;
	uint32_t link_checksum;
	struct image *best;
	char *stale_path; /* A file of the linked name, but of another build. */
};

enum richness {
	HAS_NOTHING,
	HAS_SYMBOLS,
	HAS_DWARF,
};

static enum richness richness_of(const struct elf_file *elf)
{
	if (!elf)
		return HAS_NOTHING;
	if (elf_find_section(elf, ".debug_info") || elf_find_section(elf, ".debug_str"))
		return HAS_DWARF;
	return elf_find_section_of_type(elf, SHT_SYMTAB) || elf_find_section(elf, ".debug_frame")
		       ? HAS_SYMBOLS
		       : HAS_NOTHING;
}

static bool is_over(const struct debug_hunt *hunt)
{
	return richness_of(image_elf(hunt->best)) == HAS_DWARF;
}

static bool is_the_image(const struct debug_hunt *hunt, const struct elf_file *elf)
{
	const struct elf_file *code = image_elf(hunt->code);

	/* The members of a zip file have its inode, or none. */
	return code && code->bytes.size == elf->bytes.size &&
	       code->file.status.st_ino == elf->file.status.st_ino &&
	       code->file.status.st_dev == elf->file.status.st_dev;
}

static bool is_right_build(const struct debug_hunt *hunt, const struct elf_file *elf)
{
	if (hunt->whole_id.size > BUILD_ID_MAX_SIZE && elf->build_id.size)
		return hunt->whole_id.size == elf->whole_build_id.size &&
		       memcmp(hunt->whole_id.data, elf->whole_build_id.data, hunt->whole_id.size) ==
			       0;
	if (hunt->id.size && elf->build_id.size)
		return build_id_equals(&hunt->id, &elf->build_id);
	return *hunt->link_name &&
	       libdeflate_crc32(0, elf->bytes.data, elf->bytes.size) == hunt->link_checksum;
}

static void try_path(struct debug_hunt *hunt, const char *path)
{
	const struct elf_file *elf;
	struct image *image;
	struct error err;

	if (is_over(hunt) || !elf_container_exists(path))
		return;
	if (!image_open_debug_file(hunt->locator->store, path, hunt->code, &image, &err)) {
		notes_keep_exhaustion(hunt->locator->notes, &err);
		return;
	}
	elf = image_elf(image);
	if (!is_the_image(hunt, elf) && richness_of(elf) > richness_of(image_elf(hunt->best))) {
		if (is_right_build(hunt, elf)) {
			image_close(hunt->best);
			hunt->best = image;
			return;
		}
		if (!hunt->stale_path && string_equals(path_base_name(path), hunt->link_name))
			hunt->stale_path = must_strdup(path);
	}
	image_close(image);
}

/* It empties the list. */
static void try_paths(struct debug_hunt *hunt, struct path_list *list)
{
	vector_for_each(path, &list->paths)
		try_path(hunt, *path);
	path_list_free(list);
}

/* It frees the list. */
static void try_symdir_files(struct debug_hunt *hunt, struct symdir_files files)
{
	vector_for_each(file, &files.all) {
		/* One of another build is not worth unpacking. */
		if (!hunt->id.size || !(*file)->build_id.size ||
		    build_id_equals(&hunt->id, &(*file)->build_id))
			try_path(hunt, (*file)->path);
		else if (!hunt->stale_path &&
			 string_equals(path_base_name((*file)->path), hunt->link_name))
			hunt->stale_path = must_strdup((*file)->path);
	}
	symdir_files_free(&files);
}

static void try_symdirs(struct debug_hunt *hunt)
{
	struct symdirs *symdirs = hunt->locator->options->symdirs;
	struct notes *notes = hunt->locator->notes;

	if (!is_over(hunt) && richness_of(image_elf(hunt->code)) != HAS_DWARF)
		try_symdir_files(hunt, symdirs_with_id(symdirs, &hunt->id, notes));
	if (!is_over(hunt) && richness_of(image_elf(hunt->code)) != HAS_DWARF && *hunt->link_name)
		try_symdir_files(hunt, symdirs_named(symdirs, hunt->link_name, notes));
}

/* Of a longer id only the start is known, so any file whose name begins with that may be it. */
static void add_by_prefix(struct path_list *list, const char *folder, const char *prefix)
{
	DIR *listing = opendir(folder);

	if (!listing)
		return;
	for (struct dirent *entry; (entry = readdir(listing));) {
		if (string_starts_with(entry->d_name, prefix) &&
		    string_ends_with(entry->d_name, ".debug"))
			path_list_add(list, "%s/%s", folder, entry->d_name);
	}
	closedir(listing);
}

static void add_by_id(struct path_list *list, const struct debug_hunt *hunt, const char *root,
		      const char *debug_root)
{
	struct build_id_text id = build_id_format(&hunt->id);
	AUTO_FREE char *folder = must_format("%s%s/.build-id/%.2s", root, debug_root, id.hex);

	if (hunt->whole_id.size > BUILD_ID_MAX_SIZE) {
		AUTO_FREE char *whole = build_id_spell(hunt->whole_id);

		path_list_add(list, "%s/%s.debug", folder, whole + 2);
	} else if (!hunt->whole_id.size && hunt->id.size == BUILD_ID_MAX_SIZE &&
		   !file_is_in_container(folder)) {
		add_by_prefix(list, folder, id.hex + 2);
		return;
	}
	path_list_add(list, "%s/%s.debug", folder, id.hex + 2);
}

static void try_id(struct debug_hunt *hunt)
{
	struct path_list list = { 0 };

	if (!hunt->id.size)
		return;
	search_caches(&list, hunt->locator, &hunt->id, CACHED_DEBUG);
	vector_for_each(root, &hunt->locator->roots) {
		add_by_id(&list, hunt, *root, DEBUG_ROOT);
		add_by_id(&list, hunt, *root, "");
	}
	if (hunt->container)
		add_by_id(&list, hunt, hunt->container, DEBUG_ROOT);
	add_by_id(&list, hunt, "", DEBUG_ROOT);
	search_caches(&list, hunt->locator, &hunt->id, CACHED_ELF);
	try_paths(hunt, &list);
}

static void add_beside(struct path_list *list, const char *root, const char *folder,
		       const char *name)
{
	path_list_add(list, "%s%s/%s", root, folder, name);
	path_list_add(list, "%s%s/.debug/%s", root, folder, name);
}

static void try_name(struct debug_hunt *hunt, const char *folder, const char *name)
{
	struct path_list list = { 0 };

	if (!*name || is_over(hunt))
		return;
	vector_for_each(root, &hunt->locator->roots) {
		add_beside(&list, *root, folder, name);
		path_list_add(&list, "%s" DEBUG_ROOT "%s/%s", *root, folder, name);
		add_beside(&list, *root, "", name);
	}
	if (hunt->container) {
		add_beside(&list, hunt->container, folder, name);
		path_list_add(&list, "%s" DEBUG_ROOT "%s/%s", hunt->container, folder, name);
	}
	add_beside(&list, "", folder, name);
	path_list_add(&list, DEBUG_ROOT "%s/%s", folder, name);
	try_paths(hunt, &list);
}

static void try_names(struct debug_hunt *hunt, const struct sought *sought)
{
	AUTO_FREE char *path = identity_file_path(sought->identity);
	AUTO_FREE char *folder = path_directory(path);
	AUTO_FREE char *suffixed = NULL;
	char *module_suffix = strstr(path_base_name(path), ".ko.");

	try_name(hunt, folder, hunt->link_name);
	if (!hunt->id.size)
		return;
	if (module_suffix)
		module_suffix[strlen(".ko")] = '\0';
	suffixed = must_format("%s.debug", path_base_name(path));
	try_name(hunt, folder, suffixed);
	/* The cache may hold a stripped copy of a file that is whole elsewhere. */
	try_name(hunt, folder, path_base_name(path));
}

static void try_download(struct debug_hunt *hunt, const char *name)
{
	AUTO_FREE char *path = NULL;

	if (is_over(hunt) || richness_of(image_elf(hunt->code)) == HAS_DWARF)
		return;
	path = debuginfod_fetch(hunt->locator,
				hunt->whole_id.size ? hunt->whole_id : build_id_bytes(&hunt->id),
				DOWNLOAD_DEBUG_FILE, name);
	if (path)
		try_path(hunt, path);
}

static struct cursor debug_link(const struct elf_file *image)
{
	return cursor_over(elf_section_bytes(image, elf_find_section(image, ".gnu_debuglink")),
			   image->swap);
}

const char *debug_link_name(const struct elf_file *image)
{
	struct cursor c = debug_link(image);

	return path_base_name(cursor_string(&c));
}

static uint32_t debug_link_checksum(const struct elf_file *image)
{
	struct cursor c = debug_link(image);

	cursor_skip(&c, -(strlen(cursor_string(&c)) + 1) % sizeof(uint32_t));
	return cursor_u32(&c);
}

struct image *locate_debug_file(const struct sought *sought, const struct image *code)
{
	const struct elf_file *image = image_elf(code);
	struct debug_hunt hunt = {
		.locator = sought->locator,
		.code = code,
		.container = sought->identity->root,
		.id = image ? image->build_id : sought->identity->build_id,
		.whole_id = image ? image->whole_build_id : (struct bytes){ 0 },
		.link_name = image ? debug_link_name(image) : "",
		.link_checksum = image ? debug_link_checksum(image) : 0,
	};

	try_id(&hunt);
	try_names(&hunt, sought);
	try_symdirs(&hunt);
	try_download(&hunt, sought->name);
	if (!hunt.best && hunt.stale_path)
		notes_add(sought->locator->notes,
			  "%s is not used, as its build id or checksum is not what %s asks for; "
			  "replace it with the debug file of that build",
			  hunt.stale_path, sought->identity->path);
	free(hunt.stale_path);
	return hunt.best;
}

struct image *locate_debug_file_by_id(struct locator *locator, const struct build_id *id)
{
	struct debug_hunt hunt = { .locator = locator, .id = *id, .link_name = "" };

	try_id(&hunt);
	try_symdirs(&hunt);
	try_download(&hunt, build_id_format(id).hex);
	free(hunt.stale_path);
	return hunt.best;
}
