#include "perfdata/counters.h"

void counters_start(struct counter_reader *reader, const struct record *sample)
{
	const struct event *event = sample->event;
	struct cursor c = cursor_at(sample->sample.body, event->layout.fixed_size, event->swap);

	reader->sample = *sample;
	reader->sample.is_further_counter = false;
	reader->values = counter_values_read(&c, event->attr.read_format);
}

static uint64_t *last_value(struct counter_reader *reader, const struct event *event, uint64_t id)
{
	/* Inherited counters share an id, and each thread counts for itself. */
	uint64_t key = attr_has(&event->attr, ATTR_INHERIT)
			       ? hash_combine(id, (uint32_t)reader->sample.tid)
			       : id;
	uint64_t *value = table_get(&reader->last_values, key);

	if (!value) {
		value = ARENA_NEW(&reader->arena, uint64_t);
		table_put(&reader->last_values, key, value);
	}
	return value;
}

bool counters_next(struct counter_reader *reader, const struct metadata *metadata,
		   struct record *out)
{
	struct counter_values *values = &reader->values;

	while (counters_are_pending(reader)) {
		struct cursor entry = cursor_split(&values->entries, values->entry_size);
		uint64_t value = cursor_u64(&entry), id, *last;
		const struct event *event;

		cursor_skip(&entry, values->id_offset - FIELD_SIZE);
		id = cursor_u64(&entry);
		event = metadata->info.events.count == 1 ? metadata->only_event
							 : metadata_event(metadata, id);
		if (!event)
			continue;
		last = last_value(reader, event, id);
		if (value == *last)
			continue;
		*out = reader->sample;
		reader->sample.is_further_counter = true;
		out->event = event;
		/* A count that fell is that of a new thread with an old one's id. */
		out->sample.period = value > *last ? value - *last : value;
		*last = value;
		return true;
	}
	return false;
}

void counters_free(struct counter_reader *reader)
{
	table_free(&reader->last_values);
	arena_free(&reader->arena);
}
