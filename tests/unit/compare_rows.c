/*
 * compare_rows [-s ONE_IN] [-v] FILE [DEBUG_FILE]
 *
 * Compares the code analyser with CFI at each instruction, and at each return address, of the
 * functions that have CFI: once knowing where the function lies, and once as in a stripped file.
 * On ARM it also compares EXIDX at return addresses, and the test for Thumb with mapping symbols.
 * -s takes a repeatable share of the functions; -v lists what is not right.
 */
#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

#include "base/hash.h"
#include "image/code/cfi.h"
#include "image/code/exidx.h"
#include "image/symtab.h"
#include "unwind/rows/analysis.h"

#define LONGEST_CFI_LAG 64 /* Instructions. */

enum verdict {
	RIGHT,
	REFUSED,
	WRONG,
	OTHER_BASE,
	VERDICT_COUNT
};
enum trial {
	NAMED_LEAF,
	NAMED_CALLER,
	STRIPPED_LEAF,
	STRIPPED_CALLER,
	EXIDX,
	THUMB,
	TRIAL_COUNT
};

static const char *const verdict_names[] = { "right", "refused", "wrong", "other-base" };
static const char *const trial_names[] = { "named-leaf",      "named-caller", "stripped-leaf",
					   "stripped-caller", "exidx",	      "thumb" };

/* ARM's $a, $t and $d. */
struct mark {
	uint64_t address;
	char kind;
};

struct comparison {
	struct elf_file *elf, *debug;
	struct cfi *tables[2];
	struct code code;
	struct cfi_function function;
	VECTOR(struct mark) marks;
	size_t next_mark;
	bool is_verbose;
	uint64_t one_in, counts[TRIAL_COUNT][VERDICT_COUNT];
};

static int compare_marks(const void *a, const void *b)
{
	return COMPARE(((const struct mark *)a)->address, ((const struct mark *)b)->address);
}

static void read_marks(struct comparison *c)
{
	struct elf_section *table = elf_find_section_of_type(c->debug, SHT_SYMTAB);
	struct cursor symbols = cursor_over(elf_section_bytes(c->debug, table), c->debug->swap);

	while (c->code.arch->code.has_thumb && cursor_left(&symbols)) {
		struct elf_symbol symbol = elf_read_symbol(c->debug, &symbols);
		const char *name = bytes_string(
			elf_section_bytes(c->debug, &c->debug->sections[table->link]), symbol.name);

		if (name[0] == '$' && (c->debug->sections[symbol.section].flags & SHF_EXECINSTR))
			vector_push(&c->marks, (struct mark){ symbol.value, name[1] });
	}
	vector_sort(&c->marks, compare_marks);
}

/* Addresses must come in rising order. */
static char mark_at(struct comparison *c, uint64_t address)
{
	while (c->next_mark < c->marks.count && c->marks.items[c->next_mark].address <= address)
		c->next_mark++;
	return c->next_mark ? c->marks.items[c->next_mark - 1].kind : 'a';
}

static bool same_place(const struct place *a, const struct place *b)
{
	return a->kind == b->kind && (a->kind != PLACE_AT_CFA || a->offset == b->offset) &&
	       (a->kind != PLACE_IN_REGISTER || a->source == b->source);
}

static bool is_in_register(const struct place *place)
{
	return place->kind == PLACE_SAME || place->kind == PLACE_IN_REGISTER;
}

/*
 * For a while after a save or a restore, a value is in two places. Ours is as good as CFI's if CFI
 * comes to it, or the function is left, before any call.
 */
static bool cfi_catches_up(const struct comparison *c, struct instruction in, unsigned number,
			   const struct place *ours)
{
	struct unwind_row later;

	for (unsigned i = 0; i < LONGEST_CFI_LAG; i++) {
		bool is_sure = !in.may_fall_through && !in.predicate;
		uint64_t next =
			in.flow == FLOW_JUMP && is_sure ? in.destination : in.address + in.size;

		if (in.flow == FLOW_CALL || in.flow == FLOW_INDIRECT_CALL)
			return false;
		if (in.flow == FLOW_RETURN || in.flow == FLOW_INDIRECT_JUMP ||
		    next < c->function.start || next >= c->function.end)
			return true;
		if (cfi_function_row(&c->function, c->code.arch, next, &later) &&
		    same_place(&later.registers[number], ours))
			return true;
		code_decode(&c->code, next, in.mode, &in);
	}
	return false;
}

/* The analyser may follow a saved sp where CFI counts from a register. */
static void rebase_on_cfa(const struct arch *arch, const struct unwind_row *cfi,
			  struct unwind_row *ours)
{
	const struct place *sp = &cfi->registers[arch->sp];
	struct place *link = &ours->registers[ours->return_register];

	if (ours->cfa.kind == CFA_LOADED && ours->cfa.base == cfi->cfa.base &&
	    sp->kind == PLACE_AT_CFA && ours->cfa.offset == cfi->cfa.offset + sp->offset &&
	    ours->cfa.addend == arch->cfa_bias)
		ours->cfa = cfi->cfa;
	if (link->kind == PLACE_AT_REGISTER && link->source == cfi->cfa.base)
		*link = (struct place){ .kind = PLACE_AT_CFA,
					.offset = link->offset - cfi->cfa.offset };
}

/* leaf is the instruction about to run, or NULL during a call. */
static enum verdict judge(const struct comparison *c, const struct instruction *leaf,
			  const struct unwind_row *cfi, struct unwind_row *ours)
{
	const struct place *theirs = &cfi->registers[cfi->return_register];
	const struct place *mine = &ours->registers[ours->return_register];
	bool same_base;

	rebase_on_cfa(c->code.arch, cfi, ours);
	same_base = ours->cfa.kind == CFA_REGISTER && ours->cfa.base == cfi->cfa.base;
	if (same_base && ours->cfa.offset != cfi->cfa.offset)
		return WRONG;
	/* ppc64 CFI follows the copy that mflr makes, and the original is as good. */
	if (leaf && mine->kind == PLACE_SAME && theirs->kind == PLACE_IN_REGISTER &&
	    c->elf->machine == EM_PPC64)
		theirs = mine;
	if (mine->kind == PLACE_AT_REGISTER)
		return OTHER_BASE;
	if (!same_place(mine, theirs) &&
	    !(leaf && (is_in_register(mine) || is_in_register(theirs)) &&
	      cfi_catches_up(c, *leaf, ours->return_register, mine)))
		return WRONG;
	return same_base ? RIGHT : OTHER_BASE;
}

static void print_row(const char *name, const struct unwind_row *row)
{
	const struct place *link = &row->registers[row->return_register];

	printf("  %s: cfa %u r%u%+" PRId64 " return %u r%u%+" PRId64, name, row->cfa.kind,
	       row->cfa.base, row->cfa.offset, link->kind, link->source, link->offset);
}

static void count(struct comparison *c, enum trial trial, const struct instruction *in,
		  const struct unwind_row *cfi, struct unwind_row *ours)
{
	bool is_leaf = trial == NAMED_LEAF || trial == STRIPPED_LEAF;
	enum verdict verdict = ours ? judge(c, is_leaf ? in : NULL, cfi, ours) : REFUSED;

	c->counts[trial][verdict]++;
	if (!c->is_verbose || verdict == RIGHT)
		return;
	printf("%s %s %" PRIx64 " in %" PRIx64, verdict_names[verdict], trial_names[trial],
	       in->address, c->function.start);
	print_row("CFI", cfi);
	if (ours)
		print_row("ours", ours);
	putchar('\n');
}

/* A part that the compiler split off starts inside a frame; its symbol's name says so. */
static bool is_cold_part(const struct comparison *c)
{
	const struct arch *arch = c->code.arch;
	struct unwind_row row;

	return !cfi_function_row(&c->function, arch, c->function.start, &row) ||
	       row.cfa.base != arch->sp ||
	       row.cfa.offset != arch->cfa_bias + arch_call_push_size(arch);
}

static void compare_at(struct comparison *c, const struct instruction *in, bool is_thumb,
		       bool follows_call)
{
	struct code_site site = { in->address + (follows_call ? in->size : 0), follows_call,
				  is_thumb, .entry_point = c->elf->entry };
	struct unwind_row cfi, ours;

	if (!cfi_function_row(&c->function, c->code.arch, site.pc - follows_call, &cfi) ||
	    cfi.cfa.kind != CFA_REGISTER || cfi.is_signal_frame ||
	    cfi.registers[cfi.return_register].kind == PLACE_UNDEFINED)
		return;
	count(c, STRIPPED_LEAF + follows_call, in, &cfi,
	      analysis_row(&c->code, &site, &ours) ? &ours : NULL);
	site.function_start = is_cold_part(c) ? 0 : c->function.start;
	site.function_end = c->function.end;
	count(c, NAMED_LEAF + follows_call, in, &cfi,
	      analysis_row(&c->code, &site, &ours) ? &ours : NULL);
	if (follows_call && exidx_row(c->elf, in->address, &ours))
		count(c, EXIDX, in, &cfi, &ours);
}

static bool does_nothing(const struct instruction *in)
{
	const struct operation *op = &in->operations[0];

	return in->flow == FLOW_PADDING ||
	       (in->flow == FLOW_NEXT && in->operation_count == 1 && op->kind == OPERATION_ADD &&
		op->target == op->source && !op->value);
}

static void compare_function(struct comparison *c)
{
	struct instruction in = { .flow = FLOW_NEXT };
	bool is_dead = false;

	for (uint64_t at = c->function.start; at < c->function.end; at += MAX(in.size, 1)) {
		char mark = mark_at(c, at);

		is_dead |= in.flow >= FLOW_CALL && !in.may_fall_through;
		in.mode.is_thumb = mark == 't';
		code_decode(&c->code, at, in.mode, &in);
		if (mark == 'd')
			in = (struct instruction){ .size = 2, .flow = FLOW_STOP };
		if (in.flow == FLOW_STOP && c->elf->machine == EM_PPC64) /* A traceback table. */
			break;
		if (in.flow == FLOW_STOP || (is_dead && does_nothing(&in)))
			continue;
		is_dead = false;
		if (c->marks.count)
			c->counts[THUMB][code_looks_like_thumb(&c->code, at) == (mark == 't')
						 ? RIGHT
						 : WRONG]++;
		compare_at(c, &in, mark == 't', false);
		if (in.flow == FLOW_CALL || in.flow == FLOW_INDIRECT_CALL)
			compare_at(c, &in, mark == 't', true);
	}
}

static bool find_function(struct comparison *c, uint64_t address)
{
	for (size_t i = 0; i < ARRAY_SIZE(c->tables); i++) {
		if (c->tables[i] && cfi_find_function(c->tables[i], address, &c->function))
			return true;
	}
	return false;
}

static void compare_file(struct comparison *c)
{
	const struct elf_section *text = elf_find_section(c->elf, ".text");

	code_in_elf(c->elf, text->address, &c->code);
	c->tables[0] = cfi_open(c->elf, CFI_EH_FRAME);
	c->tables[1] = cfi_open(c->debug, CFI_DEBUG_FRAME);
	read_marks(c);
	for (uint64_t at = text->address; at < text->address + text->size; at++) {
		if (!find_function(c, at))
			continue;
		if (hash_number(hash_number(at)) % c->one_in == 0)
			compare_function(c);
		at = c->function.end - 1;
	}
	cfi_free(c->tables[0]);
	cfi_free(c->tables[1]);
	vector_free(&c->marks);
}

int main(int argc, char **argv)
{
	struct comparison c = { .one_in = 1 };
	struct error err;

	for (int option; (option = getopt(argc, argv, "s:v")) != -1;) {
		if (option == 's')
			c.one_in = strtoull(optarg, NULL, 10);
		c.is_verbose |= option == 'v';
	}
	if (optind >= argc || !c.one_in || !elf_open(argv[optind], &c.elf, &err) ||
	    !elf_open(argv[argc - 1], &c.debug, &err)) {
		fputs("usage: compare_rows [-s ONE_IN] [-v] FILE [DEBUG_FILE]\n", stderr);
		return 2;
	}
	compare_file(&c);
	for (size_t trial = 0; trial < TRIAL_COUNT; trial++) {
		printf("%-15s", trial_names[trial]);
		for (size_t verdict = 0; verdict < VERDICT_COUNT; verdict++)
			printf(" %s %" PRIu64, verdict_names[verdict], c.counts[trial][verdict]);
		putchar('\n');
	}
	elf_free(c.elf);
	elf_free(c.debug);
	return 0;
}
