#include "base/output.h"
#include "base/parallel.h"
#include "cli/analysis.h"
#include "cli/commands.h"
#include "image/elf/container.h"
#include "locate/places/cache.h"
#include "locate/symdir/symdirs.h"

/* A separate debug file keeps the headers of the code, but not the code. */
static bool is_debug_file(const struct elf_file *elf)
{
	bool has_code_section = false;

	for (size_t i = 0; i < elf->section_count; i++) {
		if ((elf->sections[i].flags & SHF_EXECINSTR) && elf->sections[i].type != SHT_NOBITS)
			return false;
		has_code_section |= (elf->sections[i].flags & SHF_EXECINSTR) != 0;
	}
	return has_code_section || (!elf->segment_count && elf_find_section(elf, ".debug_str"));
}

static bool open_with_id(const char *path, struct elf_file **elf, struct error *err)
{
	if (!elf_open(path, elf, err))
		return false;
	if ((*elf)->build_id.size)
		return true;
	elf_free(*elf);
	return error_set(err, ERROR_NO_DATA,
			 "%s has no build id, so the cache cannot hold it; link it with "
			 "-Wl,--build-id, or use --symfs",
			 path);
}

static bool add_file(const char *cache, const char *path, struct error *err)
{
	AUTO_FREE char *real_path = realpath(path, NULL);
	struct elf_file *elf;
	bool ok;

	if (!open_with_id(path, &elf, err))
		return false;
	ok = cache_add(cache, &elf->build_id, real_path ? real_path : path,
		       is_debug_file(elf) ? CACHED_DEBUG : CACHED_ELF, &elf->file, err);
	elf_free(elf);
	return ok;
}

/* The files come largest first, so of each build the cache gets the copies that hold most. */
static bool add_found_file(const char *cache, const char *path, struct string_set *added,
			   struct error *err)
{
	AUTO_FREE char *key = NULL;
	struct elf_file *elf;
	const char *member;
	bool ok = true;

	if (!elf_container_open(path, &elf, err))
		return !error_is_exhaustion(err);
	member = is_debug_file(elf) ? CACHED_DEBUG : CACHED_ELF;
	key = must_format("%s %s", build_id_format(&elf->build_id).hex, member);
	if (elf->build_id.size && !string_set_has(added, key)) {
		struct mapped_file source = { .bytes = elf->bytes, .status = elf->file.status };

		source.status.st_mode = source.status.st_mode ?: S_IRUSR | S_IWUSR;
		string_set_add(added, key);
		ok = cache_add(cache, &elf->build_id, path, member, &source, err);
	}
	elf_free(elf);
	return ok;
}

static bool add_tree(const char *cache, const char *path, struct error *err)
{
	AUTO_FREE char *real_path = realpath(path, NULL);
	const char *root = real_path ? real_path : path;
	struct symdirs *tree = symdirs_new(&root, 1, parallel_default_threads());
	struct notes notes = { 0 };
	AUTO_SYMDIR_FILES struct symdir_files files = symdirs_all(tree, &notes);
	struct string_set added = { 0 };
	bool ok = notes_check(&notes, err);

	for (size_t i = 0; ok && i < files.all.count; i++)
		ok = add_found_file(cache, files.all.items[i]->path, &added, err);
	if (ok && !added.table.count)
		ok = error_set(
			err, ERROR_NO_DATA,
			"%s holds no ELF file with a build id; link with -Wl,--build-id, or use --symdir",
			path);
	string_set_free(&added);
	notes_free(&notes);
	symdirs_free(tree);
	return ok;
}

static bool is_tree(const char *path)
{
	struct stat status;

	return file_status(path, &status) &&
	       (S_ISDIR(status.st_mode) || string_ends_with(path, ".apk") ||
		string_ends_with(path, ".aab") || string_ends_with(path, ".zip"));
}

static bool add_path(const char *cache, const char *path, struct error *err)
{
	return (is_tree(path) ? add_tree : add_file)(cache, path, err);
}

static bool remove_file(const char *cache, const char *path, struct error *err)
{
	struct build_id_text id;
	struct elf_file *elf;

	if (!open_with_id(path, &elf, err))
		return false;
	id = build_id_format(&elf->build_id);
	elf_free(elf);
	return cache_remove(cache, id.hex) ||
	       error_set(err, ERROR_NOT_FOUND, "%s is not in the cache %s; -l lists what is", path,
			 cache);
}

/* Every build that was cached from this path, or everything if path is NULL. */
static bool purge_path(const char *cache, const char *path,
		       struct error *err __attribute__((unused)))
{
	AUTO_FREE char *real_path = path ? realpath(path, NULL) : NULL;
	struct cache_listing listing;

	cache_list(cache, &listing);
	vector_for_each(entry, &listing.entries) {
		if (!path || string_equals(entry->path, real_path ? real_path : path))
			cache_remove(cache, entry->id.hex);
	}
	cache_listing_free(&listing);
	return true;
}

static bool list_entries(const char *cache, struct error *err)
{
	struct cache_listing listing;
	struct output out;

	if (!output_open(&out, "-", err))
		return false;
	cache_list(cache, &listing);
	vector_for_each(entry, &listing.entries) {
		buffer_add_name(&out.text, entry->id.hex);
		buffer_add_char(&out.text, ' ');
		buffer_add_name(&out.text, entry->path);
		buffer_add_char(&out.text, '\n');
	}
	cache_listing_free(&listing);
	return output_finish(&out, err);
}

static bool list_missing(const struct arguments *args, const char *cache, struct notes *notes,
			 struct error *err)
{
	const char *input = arguments_value(args, "missing", NULL);
	struct output out;

	if (!input || !output_open(&out, "-", err))
		return !input;
	if (list_build_ids(args, input, cache, notes, &out.text, err))
		return output_finish(&out, err);
	output_abandon(&out);
	return false;
}

static bool for_each_file(const struct arguments *args, const char *option, const char *cache,
			  bool (*act)(const char *cache, const char *path, struct error *err),
			  struct error *err)
{
	size_t position = 0;

	for (const char *list; (list = arguments_next_value(args, option, &position));) {
		AUTO_FREE char *copy = must_strdup(list);
		/* A file's own name may hold a comma. */
		bool is_one = file_is_regular(copy) || is_tree(copy);

		if (is_one && !act(cache, copy, err))
			return false;
		for (char *rest = is_one ? NULL : copy, *path; (path = strsep(&rest, ","));) {
			if (!act(cache, path, err))
				return false;
		}
	}
	return true;
}

static bool has_action(const struct arguments *args)
{
	static const char *const actions[] = { "add",	    "update", "remove", "purge",
					       "purge-all", "list",   "missing" };

	for (size_t i = 0; i < ARRAY_SIZE(actions); i++) {
		if (arguments_flag(args, actions[i], false))
			return true;
	}
	return false;
}

bool run_buildid_cache(const struct arguments *args, struct notes *notes, struct error *err)
{
	AUTO_FREE char *cache = cache_directory(args);

	if (!has_action(args))
		return error_usage(err, "say what to do: -a FILE, -r FILE or -l");
	if (!cache)
		return error_usage(err, "HOME is not set; name the cache with --buildid-dir");
	return for_each_file(args, "add", cache, add_path, err) &&
	       for_each_file(args, "update", cache, add_path, err) &&
	       for_each_file(args, "remove", cache, remove_file, err) &&
	       for_each_file(args, "purge", cache, purge_path, err) &&
	       (!arguments_flag(args, "purge-all", false) || purge_path(cache, NULL, err)) &&
	       list_missing(args, cache, notes, err) &&
	       (!arguments_flag(args, "list", false) || list_entries(cache, err));
}
