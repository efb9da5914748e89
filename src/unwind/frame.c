#include "unwind/frame.h"

#define FIRST_CAPACITY 1024

static struct frame_slots *new_slots(size_t capacity, struct frame_slots *outgrown)
{
	struct frame_slots *slots = must_zalloc_resident(
		1, sizeof(*slots) + capacity * sizeof(_Atomic(struct frame *)));

	slots->outgrown = outgrown;
	slots->mask = capacity - 1;
	return slots;
}

void frame_table_init(struct frame_table *table)
{
	*table = (struct frame_table){ .current = new_slots(FIRST_CAPACITY, NULL) };
}

void frame_table_free(struct frame_table *table)
{
	for (struct frame_slots *slots = table->current, *next; slots; slots = next) {
		next = slots->outgrown;
		free(slots);
	}
	table_free(&table->variants);
	arena_free(&table->arena);
}

static void place(struct frame_slots *slots, struct frame *frame)
{
	size_t i = frame_hash(frame->binary, frame->offset);

	while (slots->slots[i & slots->mask])
		i++;
	atomic_store_explicit(&slots->slots[i & slots->mask], frame, memory_order_release);
}

static void grow(struct frame_table *table)
{
	struct frame_slots *old = table->current, *slots = new_slots((old->mask + 1) * 4, old);

	for (size_t i = 0; i <= old->mask; i++) {
		if (old->slots[i])
			place(slots, old->slots[i]);
	}
	table->current = slots;
}

static struct frame *new_frame(struct arena *arena, const char *label)
{
	struct label_frame *made;

	if (!label)
		return ARENA_NEW(arena, struct frame);
	made = arena_alloc(arena, sizeof(*made) + strlen(label) + 1);
	memcpy(made->text, label, strlen(label) + 1);
	made->frame.is_label = true;
	return &made->frame;
}

/* label is NULL for a frame of code. */
static struct frame *find_or_add(struct frame_table *table, struct binary *binary, uint64_t offset,
				 enum frame_kind kind, const char *label)
{
	struct frame *frame;

	pthread_mutex_lock(&table->lock);
	frame = frame_slots_find(table->current, binary, offset, kind);
	if (!frame) {
		if (++table->count > table->current->mask / 2)
			grow(table);
		frame = new_frame(&table->arena, label);
		frame->binary = binary;
		frame->offset = offset;
		frame->id = (uint32_t)(table->count - 1);
		frame->kind = kind;
		place(table->current, frame);
	}
	pthread_mutex_unlock(&table->lock);
	return frame;
}

struct frame *frame_table_add(struct frame_table *table, struct binary *binary, uint64_t offset,
			      enum frame_kind kind)
{
	return find_or_add(table, binary, offset, kind, NULL);
}

struct frame *frame_table_label(struct frame_table *table, struct binary *binary, const char *text)
{
	/* It stays below 2^53, which readers of JSON can hold. */
	return find_or_add(table, binary, hash_string(text) >> 16, FRAME_EXACT, text);
}

struct frame *frame_table_variant(struct frame_table *table, const struct frame *frame,
				  uint32_t number)
{
	uint64_t key = (uint64_t)frame->id << 32 | number;
	struct variant_frame *variant;

	pthread_mutex_lock(&table->lock);
	variant = table_get(&table->variants, key);
	if (!variant) {
		variant = ARENA_NEW(&table->arena, struct variant_frame);
		variant->frame.binary = frame->binary;
		variant->frame.offset = frame->offset;
		variant->frame.kind = frame->kind;
		variant->frame.id = (uint32_t)table->count++;
		variant->frame.is_variant = true;
		variant->number = number;
		table_put(&table->variants, key, variant);
	}
	pthread_mutex_unlock(&table->lock);
	return &variant->frame;
}
