#include "perfdata/attr.h"

#include <inttypes.h>
#include <limits.h>

/* A big-endian compiler fills bit fields from the top, each with its high bit first. */
static uint64_t flags_from_big_endian(uint64_t stored)
{
	const uint64_t precision_bits = (uint64_t)3 << ATTR_PRECISE_IP;
	const unsigned width = sizeof(stored) * CHAR_BIT;
	uint64_t precision = stored >> (width - 2 - ATTR_PRECISE_IP) & 3, flags = 0;

	for (unsigned bit = 0; bit < width; bit++)
		flags |= (stored >> (width - 1 - bit) & 1) << bit;
	return (flags & ~precision_bits) | precision << ATTR_PRECISE_IP;
}

struct event_attr attr_parse(struct bytes bytes, bool big_endian)
{
	struct cursor c = cursor_over(bytes, needs_swap(big_endian));
	struct event_attr attr = { 0 };

	attr.type = cursor_u32(&c);
	attr.size = cursor_u32(&c);
	if (attr.size < ATTR_MIN_SIZE)
		attr.size = ATTR_MIN_SIZE;
	c = cursor_at(bytes_slice(bytes, 0, attr.size), 2 * sizeof(uint32_t), c.swap);
	attr.config = cursor_u64(&c);
	attr.sample_period = cursor_u64(&c);
	attr.sample_type = cursor_u64(&c);
	attr.read_format = cursor_u64(&c);
	attr.flags = big_endian ? flags_from_big_endian(cursor_u64(&c)) : cursor_u64(&c);
	attr.wakeup_events = cursor_u32(&c);
	attr.breakpoint_type = cursor_u32(&c);
	attr.config1 = cursor_u64(&c);
	attr.config2 = cursor_u64(&c);
	attr.branch_sample_type = cursor_u64(&c);
	attr.sample_regs_user = cursor_u64(&c);
	attr.sample_stack_user = cursor_u32(&c);
	attr.clock_id = (int32_t)cursor_u32(&c);
	attr.sample_regs_intr = cursor_u64(&c);
	attr.aux_watermark = cursor_u32(&c);
	attr.sample_max_stack = cursor_u16(&c);
	cursor_skip(&c, sizeof(uint16_t));
	attr.aux_sample_size = cursor_u32(&c);
	cursor_skip(&c, sizeof(uint32_t));
	attr.signal_data = cursor_u64(&c);
	attr.config3 = cursor_u64(&c);
	return attr;
}

static const char *const hardware_names[] = {
	"cycles",
	"instructions",
	"cache-references",
	"cache-misses",
	"branches",
	"branch-misses",
	"bus-cycles",
	"stalled-cycles-frontend",
	"stalled-cycles-backend",
	"ref-cycles",
};

static const char *const software_names[] = {
	"cpu-clock",	    "task-clock",   "page-faults",  "context-switches",
	"cpu-migrations",   "minor-faults", "major-faults", "alignment-faults",
	"emulation-faults", "dummy",	    "bpf-output",   "cgroup-switches",
};

static void add_cache_name(struct buffer *name, uint64_t config)
{
	static const char *const caches[] = { "L1-dcache", "L1-icache", "LLC", "dTLB",
					      "iTLB",	   "branch",	"node" };
	static const char *const accesses[] = { "loads", "stores", "prefetches" };
	static const char *const misses[] = { "load-misses", "store-misses", "prefetch-misses" };
	uint8_t cache = (uint8_t)config, operation = (uint8_t)(config >> 8),
		is_miss = (uint8_t)(config >> 16);

	if (cache >= ARRAY_SIZE(caches) || operation >= ARRAY_SIZE(accesses) || is_miss > 1)
		buffer_add_text(name, "invalid-cache");
	else
		buffer_format(name, "%s-%s", caches[cache],
			      (is_miss ? misses : accesses)[operation]);
}

static void add_breakpoint_name(struct buffer *name, const struct event_attr *attr)
{
	static const char kinds[] = "rwx";

	buffer_format(name, "mem:0x%" PRIx64 ":", attr->config1);
	for (unsigned bit = 0; kinds[bit]; bit++) {
		if (attr->breakpoint_type >> bit & 1)
			buffer_add_char(name, kinds[bit]);
	}
}

static void add_modifiers(struct buffer *name, const struct event_attr *attr)
{
	bool kernel = !attr_has(attr, ATTR_EXCLUDE_KERNEL),
	     user = !attr_has(attr, ATTR_EXCLUDE_USER);
	bool hypervisor = !attr_has(attr, ATTR_EXCLUDE_HYPERVISOR);
	bool host = !attr_has(attr, ATTR_EXCLUDE_HOST), guest = !attr_has(attr, ATTR_EXCLUDE_GUEST);
	bool is_restricted = !kernel || !user || !hypervisor;
	size_t bare_size = name->size;

	buffer_add_char(name, ':');
	if (is_restricted)
		buffer_format(name, "%s%s%s", kernel ? "k" : "", user ? "u" : "",
			      hypervisor ? "h" : "");
	buffer_add_repeated(name, 'p', attr_precision(attr));
	if (!host || guest != (is_restricted || attr_precision(attr)))
		buffer_format(name, "%s%s", host ? "H" : "", guest ? "G" : "");
	if (name->size == bare_size + 1)
		name->size = bare_size;
}

void attr_add_name(struct buffer *name, const struct event_attr *attr)
{
	/* On a hybrid CPU, the upper half says which kind of core counts. */
	uint32_t kind = (uint32_t)attr->config;

	switch (attr->type) {
	case EVENT_HARDWARE:
		buffer_add_text(name, kind < ARRAY_SIZE(hardware_names) ? hardware_names[kind]
									: "unknown-hardware");
		break;
	case EVENT_SOFTWARE:
		buffer_add_text(name, kind < ARRAY_SIZE(software_names) ? software_names[kind]
									: "unknown-software");
		break;
	case EVENT_HARDWARE_CACHE:
		add_cache_name(name, attr->config);
		break;
	case EVENT_RAW:
		buffer_format(name, "raw 0x%" PRIx64, attr->config);
		break;
	case EVENT_BREAKPOINT:
		add_breakpoint_name(name, attr);
		break;
	case EVENT_TRACEPOINT:
		buffer_format(name, "unknown tracepoint %" PRIu64, attr->config);
		return;
	default:
		buffer_format(name, "unknown attr type: %" PRId32, (int32_t)attr->type);
		return;
	}
	add_modifiers(name, attr);
}
