#include "image/dwarf/range_tables.h"

#include "base/once.h"
#include "base/partial_inflate.h"
#include "base/sort.h"
#include "base/vector.h"
#include "image/dwarf/form.h"

#define LONGEST_LENGTH 12 /* The field that starts a table. */
#define MOST_TABLES (1 << 20)
/* A table costs about half a megabyte of inflating. Past this rate, the whole section is cheaper.
 */
#define BYTES_FOR_EACH_FILL (64 << 10)

struct inflated_part {
	uint64_t start, end;
	struct once inflating;
};

struct range_tables {
	struct partial_inflater *inflater;
	bool swap;
	atomic_size_t fills;
	VECTOR(struct inflated_part) parts;
};

static bool list_parts(struct range_tables *tables)
{
	struct bytes all = partial_inflater_bytes(tables->inflater);
	struct cursor c = cursor_over(all, tables->swap);

	while (cursor_left(&c)) {
		size_t start = all.size - cursor_left(&c);
		bool is_64;

		if (tables->parts.count == MOST_TABLES ||
		    !partial_inflater_pass(tables->inflater, start, start + LONGEST_LENGTH))
			return false;
		form_read_contribution(&c, &is_64);
		vector_push(&tables->parts,
			    (struct inflated_part){ start, .end = all.size - cursor_left(&c) });
	}
	return partial_inflater_finish(tables->inflater);
}

struct range_tables *range_tables_open(struct bytes packed, uint64_t size, bool is_mapped,
				       bool swap)
{
	struct range_tables *tables = NEW(struct range_tables);

	tables->inflater = partial_inflater_new(packed, size, is_mapped);
	tables->swap = swap;
	if (tables->inflater && list_parts(tables))
		return tables;
	range_tables_free(tables);
	return NULL;
}

void range_tables_free(struct range_tables *tables)
{
	if (!tables)
		return;
	partial_inflater_free(tables->inflater);
	vector_free(&tables->parts);
	free(tables);
}

struct bytes range_tables_bytes(const struct range_tables *tables)
{
	return partial_inflater_bytes(tables->inflater);
}

bool range_tables_find(struct range_tables *tables, uint64_t offset, struct cursor *out)
{
	struct bytes all = range_tables_bytes(tables);
	struct inflated_part *part = tables->parts.items;

	if (tables->fills > all.size / BYTES_FOR_EACH_FILL)
		return false;
	part += count_at_or_below(part, tables->parts.count, sizeof(*part), offset) - 1;
	if (once_begin(&part->inflating)) {
		tables->fills++;
		partial_inflater_fill(tables->inflater, (size_t)part->start, (size_t)part->end);
		once_end(&part->inflating);
	}
	*out = cursor_at(bytes_slice(all, 0, part->end), offset, tables->swap);
	return true;
}
