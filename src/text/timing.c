#include "text/timing.h"

#include <inttypes.h>

#include "base/clock.h"

static void print_stage(struct buffer *text, const char *name, uint64_t nanoseconds, uint64_t peak)
{
	buffer_format(text, "%-36s %9.1f", name, (double)nanoseconds / 1e6);
	if (peak)
		buffer_format(text, " %9.1f", (double)peak / (1 << 20));
	buffer_add_char(text, '\n');
}

static void print_cache(struct buffer *text, const char *name, uint64_t misses, uint64_t lookups)
{
	if (misses && lookups)
		buffer_format(text, "%-36s %8.2f%% %9" PRIu64 "\n", name,
			      100.0 * (double)(lookups - MIN(misses, lookups)) / (double)lookups,
			      misses);
}

void timing_print(struct buffer *text, const struct timing *timing)
{
	const uint64_t *spent = timing->nanoseconds;
	uint64_t now = clock_now(), peak = timing_peak_memory();

	buffer_format(text, "%-36s %9s %9s\n", "Stage (* summed over threads)", "ms", "peak MB");
	print_stage(text, "open", spent[PHASE_OPEN], timing->peak_after_open);
	print_stage(text, "replay records, serial *", spent[PHASE_REPLAY], 0);
	print_stage(text, "map and drop pages *", spent[PHASE_PAGE], 0);
	print_stage(text, "decode and unwind *", spent[PHASE_RESOLVE], 0);
	print_stage(text, "count, stitch and other stages *", spent[PHASE_STAGES], 0);
	print_stage(text, "read symbols and debug data *", spent[PHASE_LOAD], 0);
	print_stage(text, "name and format, or hash *", spent[PHASE_PREPARE], 0);
	print_stage(text, "write or collect, serial *", spent[PHASE_EMIT], 0);
	print_stage(text, "wait for a turn *", spent[PHASE_WAIT], timing->peak_after_pipeline);
	if (spent[PHASE_NAME])
		print_stage(text, "name distinct frames", spent[PHASE_NAME],
			    timing->peak_after_naming);
	if (spent[PHASE_ROWS])
		print_stage(text, "sum into rows, mostly serial", spent[PHASE_ROWS], 0);
	print_stage(text, "compute and print the view", now - timing->end, peak);
	print_stage(text, "wall time", now - timing->start, peak);
	buffer_format(text, "\n%" PRIu64 " samples, %" PRIu64 " frames, %u threads\n",
		      timing->samples, timing->frames, timing->threads);
	buffer_format(text, "%-36s %9s %9s\n", "Cache", "hit rate", "misses");
	print_cache(text, "frames", timing->frames_made, timing->frames);
	print_cache(text, "unwind rules", timing->rules_made, timing->frames);
	print_cache(text, "stacks walked by short rules alone", timing->general_walks,
		    timing->copied_stacks);
	print_cache(text, "frame texts", timing->texts_made, timing->frames);
}
