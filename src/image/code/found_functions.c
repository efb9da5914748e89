#include "image/code/found_functions.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/sort.h"
#include "base/table.h"
#include "image/code/cfi.h"
#include "image/code/exidx.h"
#include "image/code/partition.h"

#define MIPS_PROCEDURE_SIZE 32 /* Of a descriptor in .pdr, which starts with the address. */
/* Known functions are read too, for their calls, if more than one part in so many is unknown. */
#define PARTS_PER_UNKNOWN 16
#define LONGEST_GAP 16 /* In bytes, between two unwind entries of one function. */

struct findings {
	struct once analysing;
	struct function_extents analysed;

	pthread_mutex_t lock;
	struct table by_start;
	struct arena arena;
};

struct addresses {
	VECTOR(uint64_t) all;
};

/* Code between two addresses that no function reaches across. */
struct code_span {
	uint64_t start, end;
	bool is_known; /* A symbol or an unwind entry covers it. */
};

struct code_spans {
	VECTOR(struct code_span) all;
	uint64_t size, unknown_size;
};

static void add_table_bounds(const struct found_functions *found, struct addresses *bounds)
{
	const struct elf_file *elf = found->elf;
	struct cursor procedures = cursor_over(
		elf_section_bytes(elf,
				  elf->machine == EM_MIPS ? elf_find_section(elf, ".pdr") : NULL),
		elf->swap);
	uint64_t upper_half = elf->entry >> 32 << 32; /* Which those leave out. */
	struct cfi_function function;

	for (uint64_t at = 0, next;
	     found->cfi && (next = cfi_next_start(found->cfi, at)) > at && next != UINT64_MAX;
	     at = next) {
		vector_push(&bounds->all, next);
		if (cfi_find_function(found->cfi, next, &function))
			vector_push(&bounds->all, function.end);
	}
	for (uint64_t at = 0; (at = exidx_next_start(elf, at)) != UINT64_MAX;)
		vector_push(&bounds->all, at & ~UINT64_C(1));
	while (cursor_left(&procedures)) {
		struct cursor descriptor = cursor_split(&procedures, MIPS_PROCEDURE_SIZE);

		vector_push(&bounds->all, upper_half | cursor_u32(&descriptor));
	}
}

static void list_bounds(const struct found_functions *found, struct addresses *bounds)
{
	const struct elf_file *elf = found->elf;

	add_table_bounds(found, bounds);
	vector_push(&bounds->all, elf->machine == EM_ARM ? elf->entry & ~UINT64_C(1) : elf->entry);
	vector_for_each(symbol, &found->symbols->symbols) {
		vector_push(&bounds->all, symbol->start);
		vector_push(&bounds->all, symbol->end);
	}
	for (size_t i = 0; i < elf->section_count; i++) {
		vector_push(&bounds->all, elf->sections[i].address);
		vector_push(&bounds->all, elf->sections[i].address + elf->sections[i].size);
	}
	for (size_t i = 0; i < elf->segment_count; i++) {
		vector_push(&bounds->all, elf->segments[i].address);
		vector_push(&bounds->all, elf->segments[i].address + elf->segments[i].file_size);
	}
	sort_by_leading_u64(bounds->all.items, bounds->all.count, sizeof(uint64_t));
}

/* An executable segment may hold constants too, which only its sections tell. */
static bool find_code(const struct elf_file *elf, uint64_t address, struct code *code)
{
	return (elf->section_count <= 1 || elf_has_code_section_at(elf, address)) &&
	       code_in_elf(elf, address, code) && address - code->address < code->bytes.size;
}

static void list_spans(const struct found_functions *found, struct code_spans *out)
{
	struct addresses bounds = { 0 };
	struct cfi_function function;
	struct code code;

	list_bounds(found, &bounds);
	for (size_t i = 1; i < bounds.all.count; i++) {
		struct code_span span = { bounds.all.items[i - 1], .end = bounds.all.items[i] };

		if (span.start == span.end || !find_code(found->elf, span.start, &code))
			continue;
		span.end = MIN(span.end, code.address + code.bytes.size);
		span.is_known =
			symtab_find(found->symbols, span.start) ||
			(found->cfi && cfi_find_function(found->cfi, span.start, &function));
		out->size += span.end - span.start;
		out->unknown_size += span.is_known ? 0 : span.end - span.start;
		vector_push(&out->all, span);
	}
	vector_free(&bounds.all);
}

static void analyse(const struct found_functions *found)
{
	struct code_blocks blocks = { 0 };
	struct code_spans spans = { 0 };
	struct code code;

	list_spans(found, &spans);
	vector_for_each(span, &spans.all) {
		if ((!span->is_known || spans.unknown_size > spans.size / PARTS_PER_UNKNOWN) &&
		    span->start < span->end && code_in_elf(found->elf, span->start, &code))
			code_blocks_add(&blocks, &code, span->start, span->end);
	}
	partition_into_functions(&blocks, &found->findings->analysed);
	code_blocks_free(&blocks);
	vector_free(&spans.all);
}

static bool find_by_analysis(const struct found_functions *found, uint64_t address,
			     struct function_extent *out)
{
	size_t count;

	if (once_begin(&found->findings->analysing)) {
		analyse(found);
		once_end(&found->findings->analysing);
	}
	count = count_at_or_below(found->findings->analysed.all.items,
				  found->findings->analysed.all.count, sizeof(*out), address);
	if (count)
		*out = found->findings->analysed.all.items[count - 1];
	return count && address < out->end;
}

/*
 * The code of clone() has an entry for each of its two threads, and none for the branch between
 * them. So an entry goes on through a short gap that branches to the next one.
 */
static void join_next_entry(const struct cfi *cfi, const struct code *code,
			    struct cfi_function *function)
{
	uint64_t next = cfi_next_start(cfi, function->end - 1), address = function->end;
	struct cfi_function rest;
	struct instruction in;

	for (; next - function->end <= LONGEST_GAP && address < next; address += MAX(in.size, 1)) {
		code_decode(code, address, (struct decoder_mode){ 0 }, &in);
		if (in.flow == FLOW_JUMP && in.may_fall_through && in.destination == next &&
		    cfi_find_function(cfi, next, &rest)) {
			function->end = rest.end;
			return;
		}
		if (in.flow == FLOW_PADDING || in.flow == FLOW_RETURN)
			return;
	}
}

static bool find_entry(const struct cfi *cfi, const struct code *code, uint64_t address,
		       struct cfi_function *out)
{
	bool is_covered = cfi_find_function(cfi, address, out);
	struct cfi_function before;

	if (cfi_find_function(cfi, (is_covered ? out->start : address) - LONGEST_GAP - 1,
			      &before)) {
		join_next_entry(cfi, code, &before);
		if (address < before.end) {
			*out = before;
			return true;
		}
	}
	if (is_covered)
		join_next_entry(cfi, code, out);
	return is_covered;
}

/* A linker describes all its stubs in one entry, so an entry ends where a symbol does. */
static bool find_in_table(const struct found_functions *found, const struct code *code,
			  uint64_t address, struct function_extent *out)
{
	const struct symbol *symbols = found->symbols->symbols.items;
	size_t count = found->symbols->symbols.count;
	size_t before = symtab_count_started(found->symbols, address);
	struct cfi_function function;

	if (!found->cfi || !find_entry(found->cfi, code, address, &function))
		return false;
	*out = (struct function_extent){ function.start, .end = function.end };
	/* A signal trampoline's entry starts early, for unwinders that step back from it. */
	if (function.is_signal_frame && function.start % 2 && address > function.start)
		out->start++;
	if (before && symbols[before - 1].end <= address)
		out->start = MAX(out->start, symbols[before - 1].end);
	if (before < count)
		out->end = MIN(out->end, symbols[before].start);
	out->is_thumb = code->arch->code.has_thumb && code_looks_like_thumb(code, out->start);
	return true;
}

static const struct symbol *intern(struct findings *found, struct function_extent extent)
{
	char name[sizeof(FOUND_FUNCTION_PREFIX) + 2 * sizeof(uint64_t)];
	struct symbol *symbol;

	pthread_mutex_lock(&found->lock);
	symbol = table_get(&found->by_start, extent.start);
	if (!symbol) {
		snprintf(name, sizeof(name), FOUND_FUNCTION_PREFIX "%" PRIx64, extent.start);
		symbol = ARENA_NEW(&found->arena, struct symbol);
		*symbol = (struct symbol){ extent.start,
					   extent.end,
					   arena_strdup(&found->arena, name),
					   SYMBOL_LOCAL,
					   .is_thumb = extent.is_thumb,
					   .is_found = true };
		table_put(&found->by_start, extent.start, symbol);
	}
	pthread_mutex_unlock(&found->lock);
	return symbol;
}

const struct symbol *found_function_at(const struct found_functions *found, uint64_t address)
{
	struct function_extent extent;
	struct code code;

	if (!find_code(found->elf, address, &code) ||
	    !(find_in_table(found, &code, address, &extent) ||
	      find_by_analysis(found, address, &extent)))
		return NULL;
	return intern(found->findings, extent);
}

static void *new_findings(void *context __attribute__((unused)), size_t *size)
{
	*size = sizeof(struct findings);
	return NEW(struct findings);
}

static void free_findings(void *value)
{
	struct findings *findings = value;

	vector_free(&findings->analysed.all);
	table_free(&findings->by_start);
	arena_free(&findings->arena);
	free(findings);
}

struct found_functions found_functions_of(struct image *image, const struct symtab *symbols)
{
	static const struct recipe recipe = { new_findings, free_findings };
	AUTO_FREE char *variant = NULL;
	uint64_t bounds = 0;

	/* A recording may bring symbols of its own. */
	vector_for_each(symbol, &symbols->symbols)
		bounds = hash_combine(bounds ^ symbol->start, symbol->end);
	variant = must_format("%" PRIx64, bounds);
	return (struct found_functions){ image_elf(image), symbols, cfi_of(image, CFI_EH_FRAME),
					 image_variant(image, &recipe, variant, NULL)->value };
}
