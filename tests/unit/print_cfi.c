/*
 * print_cfi FILE eh_frame|debug_frame
 *
 * For each hexadecimal address on stdin, prints our CFI row in the notation of `readelf -wF`: the
 * CFA, the return address, then registers 0 to 31. Registers go by their DWARF numbers.
 */
#include <inttypes.h>
#include <stdio.h>

#include "image/code/cfi.h"

static void print_place(const struct place *place)
{
	switch (place->kind) {
	case PLACE_AT_CFA:
	case PLACE_IS_CFA:
		printf(" %c%+" PRId64, place->kind == PLACE_AT_CFA ? 'c' : 'v', place->offset);
		break;
	case PLACE_IN_REGISTER:
		printf(" r%u", place->source);
		break;
	case PLACE_AT_EXPRESSION:
	case PLACE_IS_EXPRESSION:
		printf(place->kind == PLACE_AT_EXPRESSION ? " exp" : " vexp");
		break;
	default:
		printf(" u");
	}
}

static void print_row(const struct cfi *cfi, const struct arch *arch, uint64_t address)
{
	struct cfi_function function;
	struct unwind_row row;

	if (!cfi || !cfi_find_function(cfi, address, &function) ||
	    !cfi_function_row(&function, arch, address, &row)) {
		puts("none");
		return;
	}
	if (row.cfa.kind == CFA_REGISTER)
		printf("r%u%+" PRId64, row.cfa.base, row.cfa.offset);
	else
		printf("exp");
	print_place(&row.registers[row.return_register]);
	for (unsigned i = 0; i < REGISTER_SPECIAL_LINK; i++)
		print_place(&row.registers[i]);
	putchar('\n');
}

int main(int argc, char **argv)
{
	struct elf_file *elf;
	struct error err;
	struct cfi *cfi;
	char line[32];

	if (argc != 3 || !elf_open(argv[1], &elf, &err)) {
		fputs("usage: print_cfi FILE eh_frame|debug_frame\n", stderr);
		return 2;
	}
	cfi = cfi_open(elf, strcmp(argv[2], "eh_frame") == 0 ? CFI_EH_FRAME : CFI_DEBUG_FRAME);
	while (fgets(line, sizeof(line), stdin))
		print_row(cfi, arch_from_elf(elf->machine, elf->is_64), strtoull(line, NULL, 16));
	cfi_free(cfi);
	elf_free(elf);
	return 0;
}
