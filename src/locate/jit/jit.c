#include "locate/jit/jit.h"

#include "locate/jit/jit_map.h"
#include "locate/search.h"

static bool read_map(struct binary *binary, struct jit_file *jit, const char *path,
		     struct error *err)
{
	size_t lost;

	if (!text_file_copy(path, jit->file.bytes, &jit->map, err))
		return false;
	lost = jit_map_parse(&jit->map, &binary->symbols);
	if (!binary->symbols.symbols.count)
		return error_set(err, ERROR_FORMAT, "%s has no lines of the form 'START SIZE NAME'",
				 path);
	if (lost)
		notes_add(binary->set->notes,
			  "%s reuses addresses (%zu times) and has no times, so the last name of "
			  "each is shown; a jitdump (node --perf-prof) tells them apart",
			  path, lost);
	return true;
}

static bool read_dump(struct binary *binary, struct jit_file *jit, const char *path,
		      struct error *err)
{
	if (!jitdump_parse(path, jit->file.bytes, &jit->dump, err))
		return false;
	if (jit->dump.is_cut)
		notes_add(
			binary->set->notes,
			"%s is cut off, so later code has no names; let the program exit by itself",
			path);
	jitdump_add_symbols(&jit->dump, &binary->symbols);
	return true;
}

void jit_locate(struct binary *binary)
{
	AUTO_PATHS struct path_list list = { 0 };
	AUTO_FREE char *recorded = binary_file_path(binary);
	struct jit_file *jit;
	const char *path;
	struct error err;

	search_runtime_file(&list, binary->set, recorded);
	path = path_list_first_file(&list);
	binary->status = BINARY_MISSING;
	if (!path)
		return;
	jit = NEW(struct jit_file);
	if (file_map(path, &jit->file, &err) &&
	    (binary->identity.is_jitdump ? read_dump : read_map)(binary, jit, path, &err)) {
		binary->status = BINARY_FOUND;
		binary->jit = jit;
		return;
	}
	binary->status = BINARY_DAMAGED;
	binary->problem = must_strdup(err.message);
	jit_file_free(jit);
}

void jit_file_free(struct jit_file *jit)
{
	if (!jit)
		return;
	jitdump_free(&jit->dump);
	text_file_free(&jit->map);
	file_unmap(&jit->file);
	free(jit);
}
