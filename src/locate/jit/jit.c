#include "locate/jit/jit.h"

#include "locate/jit/jit_map.h"
#include "locate/places/search.h"

static bool read_map(const struct sought *sought, struct jit_file *jit, const char *path,
		     struct error *err)
{
	size_t lost;

	if (!text_file_copy(path, jit->file.bytes, &jit->map, err))
		return false;
	lost = jit_map_parse(&jit->map, &jit->symbols);
	if (!jit->symbols.symbols.count)
		return error_set(err, ERROR_FORMAT, "%s has no lines of the form 'START SIZE NAME'",
				 path);
	if (lost)
		notes_add(sought->locator->notes,
			  "%s reuses addresses (%zu times) and has no times, so the last name of "
			  "each is shown; a jitdump (node --perf-prof) tells them apart",
			  path, lost);
	return true;
}

static bool read_dump(const struct sought *sought, struct jit_file *jit, const char *path,
		      struct error *err)
{
	if (!jitdump_parse(path, jit->file.bytes, &jit->dump, err))
		return false;
	if (jit->dump.is_cut)
		notes_add(
			sought->locator->notes,
			"%s is cut off, so later code has no names; let the program exit by itself",
			path);
	jitdump_add_symbols(&jit->dump, &jit->symbols);
	return true;
}

enum binary_status jit_locate(const struct sought *sought, struct jit_file **out, char **problem)
{
	AUTO_PATHS struct path_list list = { 0 };
	struct jit_file *jit;
	const char *path;
	struct error err;

	search_runtime_file(&list, sought);
	path = path_list_first_file(&list);
	if (!path)
		return BINARY_MISSING;
	jit = NEW(struct jit_file);
	if (file_map_or_read(path, &jit->file, &err) &&
	    (sought->identity->is_jitdump ? read_dump : read_map)(sought, jit, path, &err)) {
		symtab_seal(&jit->symbols);
		*out = jit;
		return BINARY_FOUND;
	}
	notes_keep_exhaustion(sought->locator->notes, &err);
	*problem = must_strdup(err.message);
	jit_file_free(jit);
	return BINARY_DAMAGED;
}

void jit_file_free(struct jit_file *jit)
{
	if (!jit)
		return;
	symtab_free(&jit->symbols);
	jitdump_free(&jit->dump);
	text_file_free(&jit->map);
	file_unmap(&jit->file);
	free(jit);
}
