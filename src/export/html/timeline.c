/*
 * An event's history is base64 of LEB128 numbers. For each step that has samples: its distance from
 * the step before, the number of its entries, and those. An entry starts with 4 times the index of
 * its tally among the event's, plus its kind.
 */
#include "export/html/timeline.h"

#include "base/clock.h"
#include "base/sort.h"

#define FINEST_STEP NANOSECONDS_PER_MICROSECOND
#define MOST_STEPS 20000	   /* Of the longest recording. */
#define MOST_HOST_STEPS (1u << 30) /* The page numbers steps in 32 bits. */
#define FEWEST_STEPS 20		   /* With fewer, the size follows the tallies and not the steps. */
#define MOST_BYTES ((size_t)3 << 20) /* Of all histories, before base64. */

enum entry_kind {
	ENTRY_ONE_USUAL,  /* One sample of the event's usual period. */
	ENTRY_MANY_USUAL, /* Their number follows. */
	ENTRY_MANY,	  /* Their number and their period follow. */
	ENTRY_SPAN, /* A wait that outlasts the step. Its start in that and its length follow. */
	ENTRY_KIND_COUNT,
};

struct event_history {
	uint64_t usual_period;
	struct buffer bytes;
	uint64_t last_step;
	bool has_sample_on_edge;  /* --time includes its end, so the page must then end it earlier.
				   */
	VECTOR(uint32_t) tallies; /* Those that the open step has. */
	struct buffer spans;
	size_t span_count;
};

struct placed_sample {
	uint64_t offset; /* From the start of its host's first step. */
	const struct timed_sample *sample;
};

struct time_extent {
	uint64_t first, last;
};

struct timeline_writer {
	struct html_page *page;
	uint64_t step;
	struct time_extent *extents;	 /* By recording. */
	struct event_history *histories; /* By event. */
	uint32_t *index_in_event;	 /* By tally. */
	struct cost *costs;		 /* By tally, in the open step. */
};

static const struct profile_event *event_of(const struct profile *profile,
					    const struct timed_sample *sample)
{
	return profile->events.items[profile->tallies.items[sample->tally].event];
}

static uint64_t origin_of(const struct profile_host *host, uint64_t step)
{
	return host->first_time - host->first_time % step;
}

/* Gives the length of the longest recording. */
static uint64_t measure(struct timeline_writer *writer)
{
	const struct profile *profile = writer->page->profile;
	AUTO_FREE uint32_t *counts = must_zalloc(profile->events.count, sizeof(*counts));
	uint64_t longest = 0;

	for (size_t i = 0; i < profile->tallies.count; i++)
		writer->index_in_event[i] = counts[profile->tallies.items[i].event]++;
	for (size_t i = 0; i < profile->recordings.count; i++)
		writer->extents[i].first = UINT64_MAX;
	vector_for_each(sample, &profile->timeline) {
		const struct profile_event *event = event_of(profile, sample);
		struct time_extent *extent =
			&writer->extents[writer->page->recording_of_tally[sample->tally]];

		extent->first = MIN(extent->first, sample->time);
		extent->last = MAX(extent->last, timed_sample_end(event, sample));
		longest = MAX(longest, extent->last - extent->first);
		writer->histories[event->id].usual_period = sample->period;
	}
	return longest;
}

/* The series is 1, 2, 5, 10..., so that round times and the heat map's rows lie between steps. */
static uint64_t next_step(uint64_t step)
{
	uint64_t digit = step;

	while (digit >= 10)
		digit /= 10;
	return digit == 2 ? step / 2 * 5 : step * 2;
}

static void add_entry(struct buffer *bytes, uint32_t index, enum entry_kind kind)
{
	buffer_add_uleb(bytes, (uint64_t)index * ENTRY_KIND_COUNT + kind);
}

static void close_step(struct timeline_writer *writer, struct event_history *history, uint64_t step)
{
	if (!history->tallies.count && !history->span_count)
		return;
	buffer_add_uleb(&history->bytes, step - history->last_step);
	buffer_add_uleb(&history->bytes, history->tallies.count + history->span_count);
	vector_for_each(tally, &history->tallies) {
		struct cost cost = writer->costs[*tally];
		enum entry_kind kind = cost.period != cost.samples * history->usual_period
					       ? ENTRY_MANY
				       : cost.samples == 1 ? ENTRY_ONE_USUAL
							   : ENTRY_MANY_USUAL;

		add_entry(&history->bytes, writer->index_in_event[*tally], kind);
		if (kind != ENTRY_ONE_USUAL)
			buffer_add_uleb(&history->bytes, cost.samples);
		if (kind == ENTRY_MANY)
			buffer_add_uleb(&history->bytes, cost.period);
		writer->costs[*tally] = (struct cost){ 0 };
	}
	buffer_add(&history->bytes, history->spans.data, history->spans.size);
	history->last_step = step;
	history->tallies.count = history->spans.size = history->span_count = 0;
}

static void add_sample(struct timeline_writer *writer, const struct placed_sample *placed)
{
	const struct timed_sample *sample = placed->sample;
	const struct profile_event *event = event_of(writer->page->profile, sample);
	struct event_history *history = &writer->histories[event->id];
	uint64_t start = placed->offset % writer->step;

	if (event->is_thread_time && sample->period > writer->step - start) {
		add_entry(&history->spans, writer->index_in_event[sample->tally], ENTRY_SPAN);
		buffer_add_uleb(&history->spans, start);
		buffer_add_uleb(&history->spans, sample->period);
		history->span_count++;
		return;
	}
	history->has_sample_on_edge |= !start && !event->is_thread_time;
	if (!writer->costs[sample->tally].samples)
		vector_push(&history->tallies, sample->tally);
	cost_add(&writer->costs[sample->tally], (struct cost){ 1, sample->period });
}

/* In order of time. The caller frees the result. */
static struct placed_sample *place_samples(const struct timeline_writer *writer, size_t *count)
{
	const struct profile *profile = writer->page->profile;
	struct placed_sample *placed = must_zalloc(profile->timeline.count, sizeof(*placed));
	bool is_sorted = true;

	*count = 0;
	vector_for_each(sample, &profile->timeline) {
		const struct tally *tally = &profile->tallies.items[sample->tally];
		uint64_t offset = sample->time -
				  origin_of(profile->tasks.items[tally->task]->host, writer->step);

		if (!html_exports(writer->page, tally))
			continue;
		is_sorted &= !*count || placed[*count - 1].offset <= offset;
		placed[(*count)++] = (struct placed_sample){ offset, sample };
	}
	if (!is_sorted)
		sort_by_leading_u64(placed, *count, sizeof(*placed));
	return placed;
}

/* Makes the histories anew with the writer's step. False if they outgrow the limit. */
static bool encode(struct timeline_writer *writer, size_t limit)
{
	size_t event_count = writer->page->profile->events.count, count, size = 0;
	AUTO_FREE struct placed_sample *placed = place_samples(writer, &count);

	for (struct event_history *history = writer->histories;
	     history < writer->histories + event_count; history++) {
		history->bytes.size = history->last_step = 0;
		history->has_sample_on_edge = false;
	}
	for (size_t i = 0; i < count && size <= limit;) {
		uint64_t step = placed[i].offset / writer->step;

		for (; i < count && placed[i].offset - step * writer->step < writer->step; i++)
			add_sample(writer, &placed[i]);
		size = 0;
		for (size_t event = 0; event < event_count; event++) {
			close_step(writer, &writer->histories[event], step);
			size += writer->histories[event].bytes.size;
		}
	}
	return size <= limit;
}

static void write_base64(struct json *json, const struct buffer *bytes)
{
	static const char digits[] =
		"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
	struct buffer *text = json_value(json);
	unsigned bits = 0, bit_count = 0;

	buffer_add_char(text, '"');
	for (size_t i = 0; i < bytes->size; i++) {
		bits = bits << 8 | (uint8_t)bytes->data[i];
		for (bit_count += 8; bit_count >= 6; bit_count -= 6)
			buffer_add_char(text, digits[bits >> (bit_count - 6) & 63]);
	}
	if (bit_count)
		buffer_add_char(text, digits[bits << (6 - bit_count) & 63]);
	buffer_add_char(text, '"');
}

/* Each is [origin, first, last, boot time], or null. first and last count from the origin. */
static void write_recordings(const struct timeline_writer *writer, struct json *json)
{
	json_open(json_key(json, "recordings"), '[');
	vector_for_each(recording, &writer->page->profile->recordings) {
		const struct time_extent *extent = &writer->extents[(*recording)->id];
		uint64_t origin = origin_of((*recording)->host, writer->step);

		if (extent->first > extent->last) {
			json_raw(json, "null");
			continue;
		}
		json_open(json, '[');
		json_address(json, origin);
		json_unsigned(json, extent->first - origin);
		json_unsigned(json, extent->last - origin);
		json_milliseconds(json, (*recording)->clock_start);
		json_close(json, ']');
	}
	json_close(json, ']');
}

static void write_timeline(const struct timeline_writer *writer, struct json *json)
{
	json_open(json_key(json, "timeline"), '{');
	json_unsigned(json_key(json, "step"), writer->step);
	write_recordings(writer, json);
	json_open(json_key(json, "histories"), '[');
	for (size_t i = 0; i < writer->page->profile->events.count; i++) {
		json_open(json, '{');
		json_unsigned(json_key(json, "usualPeriod"), writer->histories[i].usual_period);
		json_bool(json_key(json, "hasSampleOnEdge"),
			  writer->histories[i].has_sample_on_edge);
		write_base64(json_key(json, "bytes"), &writer->histories[i].bytes);
		json_close(json, '}');
	}
	json_close(json, ']');
	json_close(json, '}');
}

void html_timeline_write(struct html_page *page)
{
	const struct profile *profile = page->profile;
	struct timeline_writer writer = {
		.page = page,
		.step = FINEST_STEP,
		.extents = must_zalloc(profile->recordings.count, sizeof(struct time_extent)),
		.histories = must_zalloc(profile->events.count, sizeof(struct event_history)),
		.index_in_event = must_zalloc(profile->tallies.count, sizeof(uint32_t)),
		.costs = must_zalloc(profile->tallies.count, sizeof(struct cost)),
	};
	uint64_t longest = measure(&writer);

	while (longest / writer.step > MOST_STEPS ||
	       profile_duration(profile) / writer.step > MOST_HOST_STEPS)
		writer.step = next_step(writer.step);
	while (!encode(&writer, longest / writer.step > FEWEST_STEPS ? MOST_BYTES : SIZE_MAX))
		writer.step = next_step(writer.step);
	if (longest)
		write_timeline(&writer, &page->json);
	for (size_t i = 0; i < profile->events.count; i++) {
		buffer_free(&writer.histories[i].bytes);
		buffer_free(&writer.histories[i].spans);
		vector_free(&writer.histories[i].tallies);
	}
	free(writer.extents);
	free(writer.histories);
	free(writer.index_in_event);
	free(writer.costs);
}
