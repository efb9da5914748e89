/* Source lines and inline chains of a binary, from the file that was verified. */
#include "locate/jit/jit.h"
#include "locate/locate.h"

static char *find_supplement(void *set, const struct build_id *id)
{
	struct elf_file *elf = locate_debug_file_by_id(set, id);
	char *path = elf ? must_strdup(elf->path) : NULL;

	elf_free(elf);
	return path;
}

/* NULL if the binary has no DWARF. */
static const struct elf_file *file_with_lines(struct binary *binary)
{
	const struct elf_file *elf = binary_image(binary);

	if (!elf || !debug_info_is_in(elf))
		elf = binary_debug_file(binary);
	return elf && debug_info_is_in(elf) ? elf : NULL;
}

static void open_lines(struct binary *binary)
{
	const struct elf_file *elf = file_with_lines(binary);
	struct binary_set *set = binary->set;

	if (elf && set->options.addr2line) {
		binary->outside_lines =
			outside_lines_new(&set->outside_tool, set->options.addr2line, elf);
	} else if (elf) {
		struct debug_search search = {
			.symfs = set->options.symfs,
			.binary_path = (binary->image ? binary->image : elf)->path,
			.recorded_path = binary->identity.path,
			.find_by_build_id = find_supplement,
			.context = set,
			.notes = set->notes,
		};

		binary->debug_info = debug_info_open(elf, &search);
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
	else if (binary->outside_lines)
		outside_lines_lookup(binary->outside_lines, address, out);
	else if (binary->jit)
		jitdump_source_chain(&binary->jit->dump, address, out);
}

void binary_prepare_lines(struct binary *binary)
{
	if (once_try_begin(&binary->opening_lines))
		open_lines(binary);
	if (once_is_done(&binary->opening_lines) && binary->debug_info)
		debug_info_prepare(binary->debug_info);
}

void binary_extra_debug_files(const struct binary *binary, debug_extra_file_fn *visit,
			      void *context)
{
	if (binary->debug_info)
		debug_info_extra_files(binary->debug_info, visit, context);
}

void binary_close_lines(struct binary *binary)
{
	debug_info_free(binary->debug_info);
	outside_lines_free(binary->outside_lines);
}
