#include "base/table.h"

#include "base/alloc.h"

static void place(struct table *table, struct table_slot slot)
{
	size_t mask = table->capacity - 1, i = slot.hash & mask;

	while (table->slots[i].item)
		i = (i + 1) & mask;
	table->slots[i] = slot;
}

void table_reserve(struct table *table, size_t count)
{
	struct table old = *table;

	if (count <= old.capacity / 2)
		return;
	table->capacity = MAX(old.capacity, 16);
	while (table->capacity / 2 < count)
		table->capacity *= 2;
	table->slots = must_zalloc_resident(table->capacity, sizeof(*table->slots));
	for (size_t i = 0; i < old.capacity; i++) {
		if (old.slots[i].item)
			place(table, old.slots[i]);
	}
	free(old.slots);
}

void table_insert(struct table *table, uint64_t hash, void *item)
{
	table_reserve(table, table->count + 1);
	place(table, (struct table_slot){ hash, item });
	table->count++;
}

void table_remove(struct table *table, uint64_t hash, const void *item)
{
	size_t mask = table->capacity - 1, i = hash & mask;

	if (!table->count)
		return;
	for (; table->slots[i].item != item; i = (i + 1) & mask) {
		if (!table->slots[i].item)
			return;
	}
	table->slots[i].item = NULL;
	table->count--;
	/* The gap would hide the items that probed past it. */
	for (i = (i + 1) & mask; table->slots[i].item; i = (i + 1) & mask) {
		struct table_slot moved = table->slots[i];

		table->slots[i].item = NULL;
		place(table, moved);
	}
}

struct table_slot *table_next(const struct table *table, size_t index)
{
	for (; index < table->capacity; index++) {
		if (table->slots[index].item)
			return &table->slots[index];
	}
	return NULL;
}

void table_free(struct table *table)
{
	free(table->slots);
	*table = (struct table){ 0 };
}
