#include "text/header.h"

#include <inttypes.h>

#include "text/attr_fields.h"
#include "text/evlist.h"
#include "text/topology.h"
#include "text/wall_clock.h"

#define HZ_PER_MHZ 1000000
#define RULE "# ========\n"

struct feature_printer {
	struct buffer *text;
	const struct recording_info *info;
	struct cursor c;
	const char *label;
};

static void add_string(struct feature_printer *s)
{
	buffer_add_name(s->text, cursor_sized_string(&s->c));
}

static void print_string(struct feature_printer *s)
{
	buffer_format(s->text, "# %s : ", s->label);
	add_string(s);
	buffer_add_char(s->text, '\n');
}

static void print_label(struct feature_printer *s)
{
	buffer_format(s->text, "# %s\n", s->label);
}

static void print_number(struct feature_printer *s)
{
	buffer_format(s->text, "# %s : %" PRIu64 "\n", s->label, cursor_u64(&s->c));
}

static void print_cpu_count(struct feature_printer *s)
{
	uint32_t available = cursor_u32(&s->c), online = cursor_u32(&s->c);

	buffer_format(s->text, "# nrcpus online : %" PRIu32 "\n# nrcpus avail : %" PRIu32 "\n",
		      online, available);
}

static void print_memory(struct feature_printer *s)
{
	buffer_format(s->text, "# total memory : %" PRIu64 " kB\n", cursor_u64(&s->c));
}

static void print_command_line(struct feature_printer *s)
{
	buffer_add_text(s->text, "# cmdline : ");
	for (uint32_t left = cursor_u32(&s->c); left && cursor_left(&s->c); left--) {
		add_string(s);
		buffer_add_char(s->text, ' ');
	}
	buffer_add_char(s->text, '\n');
}

static void print_events(struct feature_printer *s)
{
	vector_for_each(entry, &s->info->events) {
		const struct event *event = *entry;

		buffer_add_text(s->text, "# event : name = ");
		buffer_add_name(s->text, event->name);
		buffer_add_text(s->text, ", ");
		for (size_t i = 0; i < event->ids.count; i++)
			buffer_format(s->text, "%s %" PRIu64, i ? "," : ", id = {",
				      event->ids.items[i]);
		buffer_add_text(s->text, event->ids.count ? " }, " : ", ");
		attr_fields_print(s->text, s->info, event, " = ");
		buffer_add_char(s->text, '\n');
	}
}

static void print_pmus(struct feature_printer *s)
{
	buffer_add_text(s->text, "# pmu mappings: ");
	vector_for_each(pmu, &s->info->pmus) {
		buffer_add_text(s->text, pmu == s->info->pmus.items ? "" : ", ");
		buffer_add_name(s->text, pmu->name);
		buffer_format(s->text, " = %" PRIu32, pmu->type);
	}
	buffer_add_text(s->text, s->info->pmus.count ? "\n" : "not available\n");
}

static void print_groups(struct feature_printer *s)
{
	vector_for_each(event, &s->info->events) {
		if ((*event)->group_size == 1)
			continue;
		buffer_add_text(s->text, "# group: ");
		evlist_print_group(s->text, s->info, *event);
		buffer_add_char(s->text, '\n');
	}
}

static void add_seconds(struct buffer *text, uint64_t time)
{
	buffer_format(text, "%" PRIu64 ".%06" PRIu64, time / NANOSECONDS_PER_SECOND,
		      time % NANOSECONDS_PER_SECOND / NANOSECONDS_PER_MICROSECOND);
}

static void print_sample_times(struct feature_printer *s)
{
	uint64_t first = s->info->first_sample_time, last = s->info->last_sample_time;

	buffer_add_text(s->text, "# time of first sample : ");
	add_seconds(s->text, first);
	buffer_add_text(s->text, "\n# time of last sample : ");
	add_seconds(s->text, last);
	buffer_format(s->text, "\n# sample duration : %10.3f ms\n",
		      (double)(last - first) / NANOSECONDS_PER_MILLISECOND);
}

static void print_clock_frequency(struct feature_printer *s)
{
	uint64_t resolution = cursor_u64(&s->c);

	buffer_format(s->text, "# clockid frequency: %" PRIu64 " MHz\n",
		      resolution ? NANOSECONDS_PER_SECOND / HZ_PER_MHZ / resolution : 0);
}

static void print_compression(struct feature_printer *s)
{
	uint32_t type, level;

	cursor_u32(&s->c); /* The version. */
	type = cursor_u32(&s->c);
	level = cursor_u32(&s->c);
	buffer_format(s->text, "# compressed : %s, level = %" PRIu32 ", ratio = %" PRIu32 "\n",
		      type == 1 ? "Zstd" : "Unknown", level, cursor_u32(&s->c));
}

static void print_clock(struct feature_printer *s)
{
	static const char *const clocks[] = { [0] = "realtime",
					      [1] = "monotonic",
					      [4] = "monotonic_raw",
					      [7] = "boottime",
					      [11] = "tai" };
	struct wall_clock clock;
	const char *name;

	if (!wall_clock_read(s->info, &clock))
		return;
	name = clock.clock_id < ARRAY_SIZE(clocks) && clocks[clock.clock_id]
		       ? clocks[clock.clock_id]
		       : "(not found)";
	buffer_format(s->text, "# clockid: %s (%" PRIu32 ")\n# reference time: ", name,
		      clock.clock_id);
	wall_clock_add_time(s->text, &clock, clock.sample_time, false);
	buffer_add_text(s->text, " = ");
	add_seconds(s->text, clock.wall_time);
	buffer_format(s->text, " (TOD) = %" PRIu64, clock.sample_time / NANOSECONDS_PER_SECOND);
	time_add_fraction(s->text, clock.sample_time, true);
	buffer_format(s->text, " (%s)\n", name);
}

static void add_capabilities(struct feature_printer *s)
{
	uint32_t count = cursor_u32(&s->c);

	buffer_add_text(s->text,
			count ? " pmu capabilities: " : " pmu capabilities: not available");
	for (uint32_t i = 0; i < count && cursor_left(&s->c); i++) {
		buffer_add_text(s->text, i ? ", " : "");
		add_string(s);
		buffer_add_char(s->text, '=');
		add_string(s);
	}
	buffer_add_char(s->text, '\n');
}

static void print_cpu_capabilities(struct feature_printer *s)
{
	buffer_add_text(s->text, "# cpu");
	add_capabilities(s);
}

/* Each PMU's name comes after its capabilities. */
static void print_pmu_capabilities(struct feature_printer *s)
{
	struct buffer *text = s->text;

	for (uint32_t left = cursor_u32(&s->c); left && cursor_left(&s->c); left--) {
		AUTO_BUFFER struct buffer capabilities = { 0 };

		s->text = &capabilities;
		add_capabilities(s);
		s->text = text;
		buffer_add_text(text, "# ");
		add_string(s);
		buffer_add(text, capabilities.data, capabilities.size);
	}
}

#define DETAILED(name) \
	{ \
		name, print_label, name " info available, use -I to display" \
	}

static const struct {
	const char *name;
	void (*print)(struct feature_printer *section);
	const char *label;
} features[] = {
	[FEATURE_TRACING_DATA] = { "TRACING_DATA", NULL, NULL },
	[FEATURE_BUILD_ID] = { "BUILD_ID", NULL, NULL },
	[FEATURE_HOSTNAME] = { "HOSTNAME", print_string, "hostname" },
	[FEATURE_OS_RELEASE] = { "OSRELEASE", print_string, "os release" },
	[FEATURE_VERSION] = { "VERSION", print_string, "perf version" },
	[FEATURE_ARCH] = { "ARCH", print_string, "arch" },
	[FEATURE_CPU_COUNT] = { "NRCPUS", print_cpu_count, NULL },
	[FEATURE_CPU_DESCRIPTION] = { "CPUDESC", print_string, "cpudesc" },
	[FEATURE_CPU_ID] = { "CPUID", print_string, "cpuid" },
	[FEATURE_TOTAL_MEMORY] = { "TOTAL_MEM", print_memory, NULL },
	[FEATURE_COMMAND_LINE] = { "CMDLINE", print_command_line, NULL },
	[FEATURE_EVENT_DESCRIPTIONS] = { "EVENT_DESC", print_events, NULL },
	[FEATURE_CPU_TOPOLOGY] = DETAILED("CPU_TOPOLOGY"),
	[FEATURE_NUMA_TOPOLOGY] = DETAILED("NUMA_TOPOLOGY"),
	[FEATURE_BRANCH_STACK] = { "BRANCH_STACK", print_label,
				   "contains samples with branch stack" },
	[FEATURE_PMU_MAPPINGS] = { "PMU_MAPPINGS", print_pmus, NULL },
	[FEATURE_GROUPS] = { "GROUP_DESC", print_groups, NULL },
	[FEATURE_AUXTRACE] = { "AUXTRACE", print_label,
			       "contains AUX area data (e.g. instruction trace)" },
	[FEATURE_STAT] = { "STAT", print_label, "contains stat data" },
	[FEATURE_CACHE] = DETAILED("CACHE"),
	[FEATURE_SAMPLE_TIME] = { "SAMPLE_TIME", print_sample_times, NULL },
	[FEATURE_MEMORY_TOPOLOGY] = DETAILED("MEM_TOPOLOGY"),
	[FEATURE_CLOCK_ID] = { "CLOCKID", print_clock_frequency, NULL },
	[FEATURE_DIRECTORY] = { "DIR_FORMAT", print_number, "directory data version" },
	[FEATURE_COMPRESSED] = { "COMPRESSED", print_compression, NULL },
	[FEATURE_CPU_PMU_CAPABILITIES] = { "CPU_PMU_CAPS", print_cpu_capabilities, NULL },
	[FEATURE_CLOCK_DATA] = { "CLOCK_DATA", print_clock, NULL },
	[FEATURE_HYBRID_TOPOLOGY] = DETAILED("HYBRID_TOPOLOGY"),
	[FEATURE_PMU_CAPABILITIES] = { "PMU_CAPS", print_pmu_capabilities, NULL },
};

static void print_features(struct buffer *text, const struct recording_info *info,
			   bool with_topology)
{
	for (size_t i = 0; i < ARRAY_SIZE(features); i++) {
		struct feature_printer section = { text, info, recording_feature(info, i),
						   features[i].label };

		if (info->has_feature[i] && features[i].print &&
		    !(with_topology && topology_print(text, info, i)))
			features[i].print(&section);
	}
}

static void print_missing_features(struct buffer *text, const struct recording_info *info)
{
	buffer_add_text(text, "# missing features: ");
	for (size_t i = 0; i < ARRAY_SIZE(features); i++) {
		if (!info->has_feature[i] && features[i].name)
			buffer_format(text, "%s ", features[i].name);
	}
	buffer_add_char(text, '\n');
}

/* The date is in the header's first line. */
static void print_device_facts(struct buffer *text, const struct device_facts *facts)
{
	for (enum device_fact fact = 0; fact < FACT_RECORDED; fact++) {
		if (!facts->of[fact])
			continue;
		buffer_format(text, "# %s : ", device_fact_name(fact));
		buffer_add_name(text, facts->of[fact]);
		buffer_add_char(text, '\n');
	}
}

void header_print(struct buffer *text, const struct recording *recording, bool with_topology)
{
	const struct recording_info *info = recording_info(recording);

	buffer_add_text(text, RULE "# captured on    : ");
	wall_clock_add_date(text, "%a %b %e %T %Y", info->modified_at);
	buffer_format(text,
		      "\n# header version : 1\n# data offset    : %" PRIu64
		      "\n# data size      : %" PRIu64 "\n# feat offset    : %" PRIu64 "\n",
		      info->data_offset, info->data_size, info->data_offset + info->data_size);
	/* perf prints a pipe's features as they arrive, which is after the block. */
	if (info->is_pipe)
		buffer_add_text(text, RULE "#\n");
	print_features(text, info, with_topology);
	if (info->is_pipe)
		return;
	print_device_facts(text, &info->facts);
	print_missing_features(text, info);
	buffer_add_text(text, RULE "#\n");
}
