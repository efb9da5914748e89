#include "image/dwarf/debug_info.h"

#include <dwarf.h>
#include <elfutils/libdw.h>
#include <fcntl.h>
#include <glob.h>
#include <unistd.h>

#include "base/parallel.h"
#include "image/dwarf/range_index.h"
#include "unit.h"

#define LOOKUPS 2000

struct lookups {
	struct debug_info *info;
	uint64_t addresses[LOOKUPS];
	struct source_chain chains[LOOKUPS];
};

static void look_up(void *context, size_t index, unsigned worker)
{
	struct lookups *lookups = context;

	if (worker % 2)
		debug_info_prepare(lookups->info, true);
	debug_info_lookup(lookups->info, lookups->addresses[index], &lookups->chains[index]);
}

static Dwarf_Word number_of(Dwarf_Die *die, unsigned name)
{
	Dwarf_Attribute attribute;
	Dwarf_Word number = 0;

	dwarf_formudata(dwarf_attr(die, name, &attribute), &number);
	return number;
}

/* Checks the frames of the scopes below parent, and gives how many of the chain's are left. */
static size_t check_scopes(Dwarf_Die *parent, uint64_t address, const struct source_chain *chain,
			   size_t left)
{
	Dwarf_Die die;

	for (int end = dwarf_child(parent, &die); !end; end = dwarf_siblingof(&die, &die)) {
		int tag = dwarf_tag(&die);

		if (dwarf_haspc(&die, address) != 1)
			continue;
		if (tag == DW_TAG_inlined_subroutine)
			assert_int_equal(chain->frames[left].line,
					 number_of(&die, DW_AT_call_line));
		if (tag != DW_TAG_lexical_block) {
			assert_true(left > 0);
			assert_string_equal(chain->frames[--left].function, dwarf_diename(&die));
		}
		return check_scopes(&die, address, chain, left);
	}
	return left;
}

/* False if libdw knows no function there. */
static bool check_chain(Dwarf *dwarf, uint64_t address, const struct source_chain *chain)
{
	Dwarf_Die unit;
	Dwarf_Line *row;
	size_t left;
	int line;

	if (!dwarf_addrdie(dwarf, address, &unit))
		return false;
	left = check_scopes(&unit, address, chain, chain->count);
	if (left == chain->count && (!left || !chain->frames[0].function))
		return false;
	assert_int_equal(left, 0);
	row = dwarf_getsrc_die(&unit, address);
	assert_int_equal(dwarf_lineno(row, &line), 0);
	assert_int_equal(chain->frames[0].line, line);
	assert_string_equal(path_base_name(chain->frames[0].file),
			    path_base_name(dwarf_linesrc(row, NULL, NULL)));
	return true;
}

static void compare_with_libdw(const char *path)
{
	AUTO_FREE struct lookups *lookups = NEW(struct lookups);
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	Dwarf *dwarf = dwarf_begin(fd, DWARF_C_READ);
	const struct elf_section *text;
	struct elf_file *elf;
	struct error err;
	uint64_t seed = 1;
	size_t known = 0;

	assert_true(elf_open(path, &elf, &err));
	text = elf_find_section(elf, ".text");
	lookups->info = debug_info_open(elf, &(struct debug_search){ 0 });
	for (size_t i = 0; i < LOOKUPS; i++)
		lookups->addresses[i] = text->address + random_next(&seed) % text->size;
	parallel_for(4, LOOKUPS, look_up, lookups);
	for (size_t i = 0; i < LOOKUPS; i++)
		known += check_chain(dwarf, lookups->addresses[i], &lookups->chains[i]);
	assert_in_range(known, LOOKUPS / 4, LOOKUPS);
	debug_info_free(lookups->info);
	elf_free(elf);
	dwarf_end(dwarf);
	close(fd);
}

TEST(threads_get_the_chains_of_libdw)
{
	glob_t programs;

	assert_int_equal(glob("tests/fixtures/*/symfs/opt/demo/tiny", 0, NULL, &programs), 0);
	for (size_t i = 0; i < programs.gl_pathc; i++)
		compare_with_libdw(programs.gl_pathv[i]);
	globfree(&programs);
}

TEST(range_index_agrees_with_a_plain_search)
{
	uint64_t lows[200], highs[200], seed = 1;
	struct range_index index = { 0 };

	for (size_t i = 0; i < ARRAY_SIZE(lows); i++) {
		lows[i] = random_next(&seed) % 4000;
		highs[i] = lows[i] + random_next(&seed) % (i % 20 ? 20 : 400);
		range_index_add(&index, lows[i], highs[i], i + 1);
	}
	range_index_finish(&index);
	for (uint64_t address = 0; address < 4500; address++) {
		uint32_t expected = 0, found = 0;

		for (uint32_t i = 0; i < ARRAY_SIZE(lows); i++)
			expected = address >= lows[i] && address < highs[i] ? i + 1 : expected;
		assert_int_equal(range_index_find(&index, address, &found), expected != 0);
		assert_int_equal(found, expected);
	}
	range_index_free(&index);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(threads_get_the_chains_of_libdw),
		cmocka_unit_test(range_index_agrees_with_a_plain_search),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
