#include "image/symtab.h"

#include "base/sort.h"
#include "image/folding.h"

/* Among aliases, perf's choice: users know the functions by those names. */
static bool is_better_alias(const struct symbol *a, const struct symbol *b)
{
	size_t underscores_a, underscores_b;

	if (a->is_unsized != b->is_unsized)
		return b->is_unsized;
	if (a->binding != b->binding)
		return a->binding > b->binding;
	underscores_a = strspn(a->name, "_");
	underscores_b = strspn(b->name, "_");
	if (underscores_a != underscores_b)
		return underscores_a < underscores_b;
	return strlen(a->name) > strlen(b->name);
}

/* best is the one of these symbols at one address that stays in the table. */
static void set_folded_aside(struct symtab *tab, struct symbol *best, const struct symbol *others,
			     size_t count)
{
	for (size_t i = 0; i < count; i++) {
		if (!symbols_seem_folded(best, &others[i]))
			continue;
		if (!best->is_folded)
			vector_push(&tab->folded, *best);
		best->is_folded = true;
		vector_push(&tab->folded, others[i]);
	}
}

static void drop_aliases(struct symtab *tab)
{
	struct symbol *symbols = tab->symbols.items;
	size_t kept = 0, end;

	for (size_t first = 0; first < tab->symbols.count; first = end) {
		struct symbol best = symbols[first];

		for (end = first + 1; end < tab->symbols.count && symbols[end].start == best.start;
		     end++) {
			if (is_better_alias(&symbols[end], &best))
				best = symbols[end];
		}
		if (tab->keeps_folded && end - first > 1)
			set_folded_aside(tab, &best, symbols + first, end - first);
		symbols[kept++] = best;
	}
	tab->symbols.count = kept;
}

/* 1 + the index of the innermost of the first count symbols that covers the address, or 0. */
static size_t covering(const struct symbol *symbols, size_t count, uint64_t address)
{
	while (count && symbols[count - 1].end <= address)
		count = symbols[count - 1].enclosing;
	return count;
}

static void settle_overlaps(struct symtab *tab)
{
	struct symbol *symbols = tab->symbols.items;
	size_t kept = 0;

	for (size_t i = 0; i < tab->symbols.count; i++) {
		struct symbol *symbol = &symbols[kept];

		*symbol = symbols[i];
		if (kept && symbol[-1].is_unsized)
			symbol[-1].end = MIN(symbol[-1].end, symbol->start);
		symbol->enclosing = (uint32_t)covering(symbols, kept, symbol->start);
		if (symbol->is_unsized && symbol->enclosing)
			symbol->end = MIN(symbol->end, symbols[symbol->enclosing - 1].end);
		if (!symbol->is_unsized || !symbol->enclosing || tab->labels_are_functions)
			kept++;
		else if (tab->keeps_labels)
			vector_push(&tab->labels, *symbol);
	}
	tab->symbols.count = kept;
}

static uint64_t start_of(const void *symbols, size_t position)
{
	return ((const struct symbol *)symbols)[position].start;
}

void symtab_seal(struct symtab *tab)
{
	sort_by_leading_u64(tab->symbols.items, tab->symbols.count, sizeof(struct symbol));
	drop_aliases(tab);
	settle_overlaps(tab);
	coarse_index_free(&tab->index);
	tab->index = coarse_index_build(tab->symbols.items, tab->symbols.count, start_of);
}

size_t symtab_count_started(const struct symtab *tab, uint64_t address)
{
	struct item_range near = coarse_index_narrow(&tab->index, tab->symbols.count, address);

	if (!near.count)
		return near.first;
	return near.first + count_at_or_below(tab->symbols.items + near.first, near.count,
					      sizeof(struct symbol), address);
}

const struct symbol *symtab_find(const struct symtab *tab, uint64_t address)
{
	const struct symbol *symbols = tab->symbols.items;
	size_t found = covering(symbols, symtab_count_started(tab, address), address);

	if (found)
		return &symbols[found - 1];
	return tab->outside ? symtab_find(tab->outside, address) : NULL;
}

const struct symbol *symtab_find_label(const struct symtab *tab, uint64_t address)
{
	const struct symbol *labels = tab->labels.items;
	size_t count = count_at_or_below(labels, tab->labels.count, sizeof(*labels), address);

	return count && labels[count - 1].start == address ? &labels[count - 1] : NULL;
}

const struct symbol *symtab_folded(const struct symtab *tab, const struct symbol *symbol,
				   size_t *count)
{
	const struct symbol *all = tab->folded.items;
	size_t first = symbol->start ? count_at_or_below(all, tab->folded.count, sizeof(*all),
							 symbol->start - 1)
				     : 0;

	*count = count_at_or_below(all, tab->folded.count, sizeof(*all), symbol->start) - first;
	return all + first;
}

void symtab_free(struct symtab *tab)
{
	coarse_index_free(&tab->index);
	vector_free(&tab->folded);
	vector_free(&tab->labels);
	vector_free(&tab->symbols);
	arena_free(&tab->names);
}
