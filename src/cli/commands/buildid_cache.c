#include "base/output.h"
#include "cli/analysis.h"
#include "cli/commands.h"
#include "locate/cache.h"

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
		if (file_is_regular(copy) && !act(cache, copy, err))
			return false;
		for (char *rest = file_is_regular(copy) ? NULL : copy, *path;
		     (path = strsep(&rest, ","));) {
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
	return for_each_file(args, "add", cache, add_file, err) &&
	       for_each_file(args, "update", cache, add_file, err) &&
	       for_each_file(args, "remove", cache, remove_file, err) &&
	       for_each_file(args, "purge", cache, purge_path, err) &&
	       (!arguments_flag(args, "purge-all", false) || purge_path(cache, NULL, err)) &&
	       list_missing(args, cache, notes, err) &&
	       (!arguments_flag(args, "list", false) || list_entries(cache, err));
}
