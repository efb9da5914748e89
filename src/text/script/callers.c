#include "text/script/callers.h"

/* Keeping a text costs as much as putting it together a few times. */
#define SIGHTINGS_WORTH_KEEPING 6
#define SIGHTINGS_MASK 0xf
#define WAYS 4 /* The slots that a text may have. If all are taken, it is not kept. */
/* Of all texts together. None is given up, since a batch may still quote it. */
#define MEMORY_BUDGET ((size_t)6 << 20)

struct callers_text {
	uint64_t hash;
	struct bytes text;
	const struct frame_style *style;
	size_t count;
	struct step callers[];
};

/* The products do not wait for each other. */
static uint64_t hash_callers(const struct step *callers, size_t count)
{
	uint64_t hash = count;

	for (size_t i = 0; i < count; i++)
		hash = (hash << 7 | hash >> 57) + hash_number(callers[i].address);
	return hash_number(hash);
}

static bool is_text_of(const struct callers_text *known, const struct step *callers, size_t count)
{
	uint64_t difference = 0;

	if (known->count != count)
		return false;
	for (size_t i = 0; i < count; i++)
		difference |= ((uintptr_t)known->callers[i].frame ^ (uintptr_t)callers[i].frame) |
			      (known->callers[i].address ^ callers[i].address);
	return !difference;
}

static bool keeps_coming(struct callers_finder *finder, uint64_t hash)
{
	uint16_t *sighting = &finder->sightings[hash % CALLERS_SLOTS];
	uint16_t tag = (uint16_t)(hash >> 48) & ~SIGHTINGS_MASK;

	*sighting = (*sighting & ~SIGHTINGS_MASK) == tag ? *sighting + 1 : tag;
	if ((*sighting & SIGHTINGS_MASK) + 1 < SIGHTINGS_WORTH_KEEPING)
		return false;
	*sighting = tag;
	return true;
}

static const struct callers_text *make_text(struct callers_finder *finder,
					    const struct callers_text *head,
					    const struct step *callers)
{
	size_t callers_size = head->count * sizeof(*callers);
	AUTO_BUFFER struct buffer text = { 0 };
	struct callers_text *made;

	for (size_t i = 0; i < head->count; i++)
		frame_add_text(finder->frames, head->style, &callers[i], &text);
	made = arena_alloc(&finder->frames->texts, sizeof(*made) + callers_size);
	*made = *head;
	memcpy(made->callers, callers, callers_size);
	made->text = (struct bytes){ arena_copy(&finder->frames->texts, text.data, text.size),
				     text.size };
	finder->known->size += sizeof(*made) + callers_size + text.size;
	return made;
}

const struct bytes *callers_find_text(struct callers_finder *finder,
				      const struct frame_style *style, const struct step *callers,
				      size_t count)
{
	uint64_t hash = hash_callers(callers, count);

	for (size_t way = 0; way < WAYS; way++) {
		_Atomic(const struct callers_text *) *slot =
			&finder->known->slots[(hash % CALLERS_SLOTS) ^ way];
		const struct callers_text *known = atomic_load_explicit(slot, memory_order_acquire);

		if (!known) {
			if (!keeps_coming(finder, hash) || finder->known->size > MEMORY_BUDGET)
				return NULL;
			known = make_text(
				finder,
				&(struct callers_text){ hash, .style = style, .count = count },
				callers);
			atomic_store_explicit(slot, known, memory_order_release);
			return &known->text;
		}
		if (known->hash == hash && known->style == style &&
		    is_text_of(known, callers, count))
			return &known->text;
	}
	return NULL;
}
