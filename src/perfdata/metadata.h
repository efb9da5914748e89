/* All that a recording says about itself, gathered from its header or from its first records. */
#pragma once

#include "perfdata/recording.h"

#define MAX_EVENTS 65536
#define MAX_EVENT_IDS (1 << 22)

struct metadata {
	struct recording_info info;
	bool swap;
	struct arena arena;
	VECTOR(void *) copies;
	bool lacks_memory;
	struct table events_by_id;
	size_t id_count;

	/* Set by metadata_finish(). */
	const struct event *only_event; /* Not NULL if records need not be told apart. */
	size_t sample_id_offset;	/* From the start of a sample's body. */
	size_t trailer_id_offset; /* Back from the end of another record; 0 if there is none. */
	bool is_ordered;	  /* Records other than samples have a time too. */
};

/* NULL past MAX_EVENTS. */
struct event *metadata_add_event(struct metadata *metadata, struct bytes attr);
void metadata_add_ids(struct metadata *metadata, struct event *event, struct bytes ids);
/* bytes must last as long as metadata. */
void metadata_set_feature(struct metadata *metadata, uint64_t feature, struct bytes bytes);
/* A copy that lasts as long as metadata. Without the memory it is empty, and sets lacks_memory. */
struct bytes metadata_keep(struct metadata *metadata, struct bytes bytes);
/* Decodes the features and completes the events, of which there is at least one. */
void metadata_finish(struct metadata *metadata);
void metadata_free(struct metadata *metadata);

static inline struct cursor metadata_feature(const struct metadata *metadata, enum feature feature)
{
	return cursor_over(metadata->info.features[feature], metadata->swap);
}

/* Id 0 marks what the recorder made up itself. NULL for an unknown id. */
static inline struct event *metadata_event(const struct metadata *metadata, uint64_t id)
{
	return id ? table_get(&metadata->events_by_id, id) : metadata->info.events.items[0];
}
