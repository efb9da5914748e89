#include "model/excerpt.h"

struct time_span excerpt_whole_span(const struct profile *profile)
{
	return (struct time_span){ 0, profile_duration(profile) + 1 };
}

/* Whether any of the sample is in the span. For a moment, *part is empty and starts at it. */
static bool find_part(const struct profile *profile, const struct timed_sample *sample,
		      struct time_span span, struct time_span *part)
{
	const struct tally *tally = &profile->tallies.items[sample->tally];
	uint64_t origin = profile->tasks.items[tally->task]->host->first_time;
	uint64_t start = sample->time - origin;
	uint64_t end = timed_sample_end(profile->events.items[tally->event], sample) - origin;

	*part = (struct time_span){ MAX(start, span.start), MIN(end, span.end) };
	return start < span.end && (start >= span.start || end > span.start);
}

static void add_tally(struct profile *excerpt, const struct profile *whole, uint32_t index)
{
	size_t width = whole->columns.count;

	vector_push(&excerpt->tallies, whole->tallies.items[index]);
	vector_last(&excerpt->tallies)->samples = vector_last(&excerpt->tallies)->period = 0;
	for (size_t column = 0; column < width; column++)
		vector_push(&excerpt->cells, whole->cells.items[index * width + column]);
}

struct profile *excerpt_make(const struct profile *whole, struct time_span span)
{
	AUTO_FREE size_t *places = must_zalloc(whole->tallies.count, sizeof(*places)); /* Plus 1. */
	struct profile *excerpt = NEW(struct profile);

	*excerpt = *whole;
	excerpt->tallies = (__typeof__(excerpt->tallies)){ 0 };
	excerpt->cells = (__typeof__(excerpt->cells)){ 0 };
	excerpt->timeline = (__typeof__(excerpt->timeline)){ 0 };
	vector_for_each(sample, &whole->timeline) {
		struct time_span part;
		struct tally *tally;

		if (!find_part(whole, sample, span, &part))
			continue;
		if (!places[sample->tally]) {
			add_tally(excerpt, whole, sample->tally);
			places[sample->tally] = excerpt->tallies.count;
		}
		tally = &excerpt->tallies.items[places[sample->tally] - 1];
		tally->samples++;
		tally->period += part.start < part.end ? part.end - part.start : sample->period;
	}
	return excerpt;
}

void excerpt_free(struct profile *excerpt)
{
	if (!excerpt)
		return;
	vector_free(&excerpt->tallies);
	vector_free(&excerpt->cells);
	free(excerpt);
}

void excerpt_add_activity(const struct profile *profile, struct time_span span,
			  const bool *is_wanted, double *sums, size_t count)
{
	double length = (double)(span.end - span.start) / (double)count;

	vector_for_each(sample, &profile->timeline) {
		struct time_span part;
		double start, end;

		if (!is_wanted[sample->tally] || !find_part(profile, sample, span, &part))
			continue;
		start = (double)(part.start - span.start) / length;
		end = (double)(part.end - span.start) / length;
		if (part.start == part.end)
			sums[MIN((size_t)start, count - 1)] += (double)sample->period;
		for (size_t i = (size_t)start; i < count && (double)i < end; i++)
			sums[i] += (MIN(end, (double)i + 1) - MAX(start, (double)i)) * length;
	}
}
