#include "image/passing_lines.h"

#include "image/dwarf/debug_info.h"

static void keep_string(struct passing_lines *lines, const char **text)
{
	if (*text)
		*text = string_set_add(&lines->strings, *text);
}

void passing_lines_lookup(struct passing_lines *lines, const struct elf_file *elf, uint64_t address,
			  struct notes *notes, struct source_chain *out)
{
	struct debug_info *info = debug_info_open(elf, &(struct debug_search){ .notes = notes });

	out->count = 0;
	if (info)
		debug_info_lookup(info, address, out);
	pthread_mutex_lock(&lines->lock);
	for (size_t i = 0; i < out->count; i++) {
		keep_string(lines, &out->frames[i].function);
		keep_string(lines, &out->frames[i].file);
	}
	pthread_mutex_unlock(&lines->lock);
	debug_info_free(info);
}

void passing_lines_free(struct passing_lines *lines)
{
	string_set_free(&lines->strings);
}
