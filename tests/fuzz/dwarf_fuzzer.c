/* The input is an ELF file with debug data. It also serves as its own package of split units. */
#include "fuzzer.h"
#include "image/dwarf/functions.h"
#include "image/dwarf/split.h"

#define LOOKUPS_PER_SECTION 64
#define MAX_SECTIONS 64

/* Paths in the input lead nowhere. */
static const struct debug_search search = { .symfs = "/nonexistent" };

static void read_string(const char *text)
{
	volatile size_t length = text ? strlen(text) : 0;

	(void)length;
}

static void look_up(struct debug_info *info, const struct elf_section *section)
{
	struct source_chain chain;

	for (uint64_t i = 0; i < LOOKUPS_PER_SECTION; i++) {
		debug_info_lookup(info, section->address + section->size * i / LOOKUPS_PER_SECTION,
				  &chain);
		for (size_t depth = 0; depth < chain.count; depth++) {
			read_string(chain.frames[depth].function);
			read_string(chain.frames[depth].file);
		}
	}
}

static void read_split_unit(struct split_finder *finder, const struct unit *skeleton)
{
	struct split_unit *split = split_unit_open(finder, skeleton);
	struct functions functions = { .unit = split ? split->unit : NULL };
	struct scope *scope = split ? functions_find(&functions, skeleton->base_address) : NULL;

	if (scope)
		read_string(scope_name(&functions, scope));
	functions_free(&functions);
	split_unit_free(split);
}

static void read_as_package(struct elf_file *elf)
{
	struct split_finder finder = { .elf = elf,
				       .search = &search,
				       .searching.state = ONCE_DONE,
				       .package = { .elf = elf, .symfs_path = elf->path } };
	struct debug_file file = { 0 };

	debug_file_load(&file, elf, false);
	debug_file_list_units(&file);
	vector_for_each(unit, &file.units) {
		unit_open(unit);
		if (unit->split_name)
			read_split_unit(&finder, unit);
	}
	debug_file_free(&file);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct debug_info *info;
	struct elf_file *elf;
	struct error err;

	if (!elf_open_memory("/nonexistent/input", (struct bytes){ data, size }, &elf, &err))
		return 0;
	info = debug_info_open(elf, &search);
	for (size_t i = 0; info && i < MIN(elf->section_count, MAX_SECTIONS); i++) {
		if (elf->sections[i].flags & SHF_EXECINSTR)
			look_up(info, &elf->sections[i]);
	}
	debug_info_free(info);
	read_as_package(elf);
	elf_free(elf);
	return 0;
}
