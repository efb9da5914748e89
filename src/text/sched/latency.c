#include "text/sched/latency.h"

#include <inttypes.h>

#include "base/clock.h"
#include "text/wall_clock.h"

#define TASK_WIDTH 24
#define TABLE_WIDTH 138
#define TOTAL_WIDTH 54
#define HISTOGRAM_WIDTH 67
#define LONGEST_BAR 40

static void add_rule(struct buffer *text, size_t width)
{
	buffer_add_char(text, ' ');
	buffer_add_repeated(text, '-', width);
	buffer_add_char(text, '\n');
}

static void add_duration(struct buffer *text, uint64_t nanoseconds, int width)
{
	double time = (double)nanoseconds;

	if (time < 1e3)
		buffer_format(text, "%*" PRIu64 " ns |", width, nanoseconds);
	else if (time < 1e6)
		buffer_format(text, "%*.3f us |", width, time / 1e3);
	else if (time < 1e9)
		buffer_format(text, "%*.3f ms |", width, time / 1e6);
	else
		buffer_format(text, "%*.3f s  |", width, time / 1e9);
}

static void add_moment(struct buffer *text, uint64_t time)
{
	buffer_add_unsigned(text, time / NANOSECONDS_PER_SECOND, 13, ' ');
	time_add_fraction(text, time, false);
	buffer_add_text(text, " s |");
}

static void add_row(struct buffer *text, const struct delay_row *row)
{
	AUTO_FREE char *name = row->thread_count > 1
				       ? must_format("%s:(%u)", row->name, row->thread_count)
				       : must_format("%s:%d", row->name, row->tid);

	buffer_add_text(text, "  ");
	buffer_add_padded_name(text, name, -TASK_WIDTH);
	buffer_add_char(text, '|');
	add_duration(text, row->runtime, 12);
	buffer_format(text, "%9" PRIu64 " |", row->count);
	add_duration(text, row->total / row->count, 13);
	add_duration(text, row->longest, 13);
	add_moment(text, row->longest_start);
	add_moment(text, row->longest_start + row->longest);
	buffer_add_char(text, '\n');
}

static double percentage(uint64_t part, uint64_t whole)
{
	return 100.0 * (double)part / (double)whole;
}

static void add_faults(struct buffer *text, const struct delays *delays,
		       const struct session *session)
{
	const struct record_counts *counts = recording_counts(session->recording);
	uint64_t lost = session->census.lost_records;

	if (lost)
		buffer_format(text,
			      "  INFO: %.3f%% lost events (%" PRIu64 " out of %" PRIu64
			      ", in %" PRIu64 " chunks)\n",
			      percentage(lost, counts->total), lost, counts->total,
			      counts->by_type[TYPE_LOST]);
	if (delays->unexpected_switches && delays->wakeups)
		buffer_format(text,
			      "  INFO: %.3f%% context switch bugs (%" PRIu64 " out of %" PRIu64
			      ")%s\n",
			      percentage(delays->unexpected_switches, delays->wakeups),
			      delays->unexpected_switches, delays->wakeups,
			      lost ? " (due to lost events?)" : "");
}

void latency_print(struct buffer *text, const struct delays *delays, const struct session *session)
{
	uint64_t runtime = 0, count = 0;

	buffer_add_char(text, '\n');
	add_rule(text, TABLE_WIDTH);
	buffer_add_text(text, "  Task                    |    Runtime     |  Count   |"
			      "    Avg delay    |    Max delay    |      Max delay start  |"
			      "     Max delay end     |\n");
	add_rule(text, TABLE_WIDTH);
	vector_for_each(row, &delays->rows) {
		add_row(text, row);
		runtime += row->runtime;
		count += row->count;
	}
	add_rule(text, TABLE_WIDTH);
	buffer_format(text, "  %-*s|", TASK_WIDTH, "TOTAL:");
	add_duration(text, runtime, 12);
	buffer_format(text, "%9" PRIu64 " |\n", count);
	add_rule(text, TOTAL_WIDTH);
	add_faults(text, delays, session);
	buffer_add_char(text, '\n');
}

/* The caller frees the result. */
static char *linear_range(unsigned bucket)
{
	unsigned from = bucket * LINEAR_BUCKET_MICROSECONDS, to = from + LINEAR_BUCKET_MICROSECONDS;

	if (!bucket)
		return must_format("< %u us", to);
	if (bucket == DELAY_BUCKETS - 1)
		return must_format(">= %.1f ms", from / 1e3);
	return from < 1000 ? must_format("%u - %u us", from, to)
			   : must_format("%.1f - %.1f ms", from / 1e3, to / 1e3);
}

/* Likewise. perf's milliseconds here are 1024 microseconds. */
static char *doubling_range(unsigned bucket)
{
	unsigned to = 1U << bucket, from = to / 2;

	if (!bucket)
		return must_format("< %u us", to);
	if (bucket == DELAY_BUCKETS - 1)
		return must_format(">= %.2f s", from / 1e6);
	return from < 1024 ? must_format("%u - %u us", from, to)
			   : must_format("%u - %u ms", from / 1024, to / 1024);
}

void latency_print_histogram(struct buffer *text, const struct delays *delays, bool is_linear)
{
	uint64_t total = 0;

	for (size_t i = 0; i < DELAY_BUCKETS; i++)
		total += delays->buckets[i];
	buffer_format(text,
		      "\n CPU Wait Latency Distribution Histogram (between snapshots) "
		      "(total samples: %" PRIu64 ")\n",
		      total);
	add_rule(text, HISTOGRAM_WIDTH);
	buffer_add_text(text, "  Latency Range    |      Count |    Pct | Histogram Graph\n");
	add_rule(text, HISTOGRAM_WIDTH);
	for (unsigned i = 0; i < DELAY_BUCKETS; i++) {
		AUTO_FREE char *range = is_linear ? linear_range(i) : doubling_range(i);
		uint64_t count = delays->buckets[i];

		if (!count)
			continue;
		buffer_format(text, "  %-16s | %10" PRIu64 " | %5.1f%% | ", range, count,
			      percentage(count, total));
		buffer_add_repeated(text, '#', MAX(count * LONGEST_BAR / total, 1));
		buffer_add_char(text, '\n');
	}
	add_rule(text, HISTOGRAM_WIDTH);
}
