#include "locate/embedded.h"

static bool is_at_path(const void *item, const void *path)
{
	return string_equals(((const struct embedded_file *)item)->path, path);
}

static const struct embedded_file *find_by_path(const struct table *index, const char *path)
{
	return index->count ? table_find(index, hash_string(path), is_at_path, path) : NULL;
}

void embedded_index(const struct recording_info *recording, struct table *out)
{
	vector_for_each(file, &recording->embedded_files) {
		if (!find_by_path(out, file->path))
			table_insert(out, hash_string(file->path), file);
	}
}

const struct embedded_file *embedded_symbol_map(const struct table *index, int32_t pid)
{
	AUTO_FREE char *path = index->count ? must_format(JIT_MAP_PATH, pid) : NULL;

	return path ? find_by_path(index, path_base_name(path)) : NULL;
}

static bool is_compiled_ahead(const char *path)
{
	return string_ends_with(path, ".oat") || string_ends_with(path, ".odex") ||
	       string_ends_with(path, ".dex");
}

const struct embedded_file *embedded_find(const struct table *index,
					  struct binary_identity *identity)
{
	const struct embedded_file *file = find_by_path(index, identity->path);

	if (identity->java_code == EXECUTION_JIT) {
		/* ART reuses addresses, so each piece that has names keeps its own. */
		if (file && !identity->piece)
			identity->piece = hash_string(identity->path) | 1;
		identity->path = ART_JIT_PATH;
		return file;
	}
	if (identity->kind == BINARY_JIT && !identity->is_jitdump)
		return embedded_symbol_map(index, identity->pid);
	if (identity->kind != BINARY_FILE || identity->java_code != EXECUTION_NATIVE)
		return file;
	if (file && file->type == EMBEDDED_DEX)
		identity->java_code = EXECUTION_INTERPRETED;
	else if (is_compiled_ahead(identity->path))
		identity->java_code = EXECUTION_AOT;
	if (file && file->type == EMBEDDED_ELF && file->min_address_offset == UINT64_MAX)
		identity->piece = identity->first_range.start;
	return file;
}

uint64_t embedded_address(const struct sought *sought, uint64_t offset)
{
	const struct embedded_file *file = sought->embedded;
	const struct binary_identity *identity = sought->identity;
	bool knows_offset = file->min_address_offset != UINT64_MAX;

	if (identity->kind == BINARY_JIT)
		return offset;
	/* Early versions took each mapping to begin at the lowest address of code. */
	if (file->type == EMBEDDED_ELF)
		return offset + file->min_address -
		       (knows_offset ? file->min_address_offset : identity->first_range.start);
	if (file->type == EMBEDDED_MODULE && knows_offset &&
	    (file->min_address || file->min_address_offset))
		return offset + file->min_address - file->min_address_offset;
	return identity->load_address + offset;
}

void embedded_add_symbols(const struct embedded_file *file, uint64_t slide, struct symtab *tab)
{
	vector_for_each(symbol, &file->symbols) {
		uint64_t start = symbol->address - slide;

		if (*symbol->name && start + symbol->size > start)
			vector_push(&tab->symbols, (struct symbol){ .start = start,
								    .end = start + symbol->size,
								    .name = symbol->name });
	}
}
