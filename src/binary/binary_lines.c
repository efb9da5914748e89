/* Source lines and inline chains of a binary, from the file that was verified. */
#include "binary/dwarf/debug_info.h"
#include "binary/locate.h"

static char *find_supplement(void *set, const struct build_id *id)
{
	struct elf_file *elf = locate_debug_file_by_id(set, id);
	char *path = elf ? must_strdup(elf->path) : NULL;

	elf_free(elf);
	return path;
}

static void open_lines(struct binary *binary)
{
	const struct elf_file *image = binary_image(binary);

	if (image) {
		struct debug_search search = {
			.symfs = binary->set->options.symfs,
			.binary_path = image->path,
			.recorded_path = binary->identity.path,
			.find_by_build_id = find_supplement,
			.context = binary->set,
			.notes = binary->set->notes,
		};

		binary->debug_info = debug_info_open(image, &search);
		if (!binary->debug_info && binary_debug_file(binary))
			binary->debug_info = debug_info_open(binary->debug_file, &search);
	}
	once_end(&binary->opening_lines);
}

void binary_source_chain(struct binary *binary, uint64_t address, struct source_chain *out)
{
	if (once_begin(&binary->opening_lines))
		open_lines(binary);
	out->count = 0;
	if (binary->debug_info)
		debug_info_lookup(binary->debug_info, address, out);
}

void binary_prepare_lines(struct binary *binary)
{
	if (once_try_begin(&binary->opening_lines))
		open_lines(binary);
	if (once_is_done(&binary->opening_lines) && binary->debug_info)
		debug_info_prepare(binary->debug_info);
}

void binary_close_lines(struct binary *binary)
{
	if (binary->debug_info)
		debug_info_free(binary->debug_info);
}
