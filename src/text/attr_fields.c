#include "text/attr_fields.h"

#include <inttypes.h>

/* Each list is in the order of the bits or values that it names, with a space after each name. */
static const char sample_fields[] =
	"IP TID TIME ADDR READ CALLCHAIN ID CPU PERIOD STREAM_ID RAW BRANCH_STACK REGS_USER "
	"STACK_USER WEIGHT DATA_SRC IDENTIFIER TRANSACTION REGS_INTR PHYS_ADDR AUX CGROUP "
	"DATA_PAGE_SIZE CODE_PAGE_SIZE WEIGHT_STRUCT ";
static const char read_fields[] = "TOTAL_TIME_ENABLED TOTAL_TIME_RUNNING ID GROUP LOST ";
static const char branch_options[] =
	"USER KERNEL HV ANY ANY_CALL ANY_RETURN IND_CALL ABORT_TX IN_TX NO_TX COND CALL_STACK "
	"IND_JUMP CALL NO_FLAGS NO_CYCLES TYPE_SAVE HW_INDEX PRIV_SAVE COUNTERS ";
static const char flag_names[] =
	"disabled inherit pinned exclusive exclude_user exclude_kernel exclude_hv exclude_idle "
	"mmap comm freq inherit_stat enable_on_exec task watermark precise_ip precise_ip mmap_data "
	"sample_id_all exclude_host exclude_guest exclude_callchain_kernel exclude_callchain_user "
	"mmap2 comm_exec use_clockid context_switch write_backward namespaces ksymbol bpf_event "
	"aux_output cgroup text_poke build_id inherit_thread remove_on_exec sigtrap "
	"defer_callchain defer_output ";
static const char type_names[] =
	"PERF_TYPE_HARDWARE software tracepoint PERF_TYPE_HW_CACHE PERF_TYPE_RAW breakpoint ";
static const char hardware_names[] =
	"CPU_CYCLES INSTRUCTIONS CACHE_REFERENCES CACHE_MISSES BRANCH_INSTRUCTIONS BRANCH_MISSES "
	"BUS_CYCLES STALLED_CYCLES_FRONTEND STALLED_CYCLES_BACKEND REF_CPU_CYCLES ";
static const char software_names[] =
	"CPU_CLOCK TASK_CLOCK PAGE_FAULTS CONTEXT_SWITCHES CPU_MIGRATIONS PAGE_FAULTS_MIN "
	"PAGE_FAULTS_MAJ ALIGNMENT_FAULTS EMULATION_FAULTS DUMMY BPF_OUTPUT CGROUP_SWITCHES ";

struct attr_printer {
	struct buffer *text;
	const char *assignment;
	bool has_started;
};

/* False if the list is shorter. */
static bool add_word(struct buffer *text, const char *prefix, const char *list, uint64_t index)
{
	for (; *list && index; index--)
		list = strchr(list, ' ') + 1;
	if (*list)
		buffer_format(text, "%s%.*s", prefix, (int)strcspn(list, " "), list);
	return *list;
}

static void start_field(struct attr_printer *printer, const char *name)
{
	buffer_format(printer->text, "%s%s%s", printer->has_started ? ", " : "", name,
		      printer->assignment);
	printer->has_started = true;
}

static void print_decimal(struct attr_printer *printer, const char *name, uint64_t value)
{
	if (!value)
		return;
	start_field(printer, name);
	buffer_add_unsigned(printer->text, value, 0, ' ');
}

static void print_hex(struct attr_printer *printer, const char *name, uint64_t value)
{
	if (!value)
		return;
	start_field(printer, name);
	buffer_format(printer->text, "%#" PRIx64, value);
}

static void add_bits(struct buffer *text, const char **separator, uint64_t bits, const char *names)
{
	for (; bits; bits &= bits - 1, *separator = "|")
		add_word(text, *separator, names, (uint64_t)__builtin_ctzll(bits));
}

static void print_bits(struct attr_printer *printer, const char *name, uint64_t bits,
		       const char *names)
{
	const char *separator = "";

	if (bits)
		start_field(printer, name);
	add_bits(printer->text, &separator, bits, names);
}

static void print_sample_type(struct attr_printer *printer, uint64_t type)
{
	/* perf's order is not quite that of the bits. */
	static const uint64_t parts[] = { SAMPLE_WEIGHT - 1, SAMPLE_IDENTIFIER | SAMPLE_REGS_INTR,
					  SAMPLE_DATA_SRC, UINT64_MAX };
	const char *separator = "";

	if (type)
		start_field(printer, "sample_type");
	for (size_t i = 0; i < ARRAY_SIZE(parts); type &= ~parts[i++])
		add_bits(printer->text, &separator, type & parts[i], sample_fields);
}

static void print_flags(struct attr_printer *printer, const struct event_attr *attr)
{
	AUTO_BUFFER struct buffer name = { 0 };

	for (unsigned bit = 0; add_word(&name, "", flag_names, bit); bit++, name.size = 0) {
		if (bit == ATTR_PRECISE_IP)
			print_decimal(printer, buffer_string(&name), attr_precision(attr));
		else if (bit != ATTR_PRECISE_IP + 1)
			print_decimal(printer, buffer_string(&name), attr_has(attr, bit));
	}
}

static bool add_pmu_name(struct buffer *text, const struct recording_info *info, uint32_t type)
{
	vector_for_each(pmu, &info->pmus) {
		if (pmu->type == type) {
			buffer_add_name(text, pmu->name);
			return true;
		}
	}
	return false;
}

static bool add_hardware_name(struct buffer *text, const struct recording_info *info,
			      uint64_t config)
{
	bool has_pmu = config >> 32 && add_pmu_name(text, info, (uint32_t)(config >> 32));
	bool is_known = add_word(text, has_pmu ? "/PERF_COUNT_HW_" : "PERF_COUNT_HW_",
				 hardware_names, (uint32_t)config);

	buffer_add_text(text, has_pmu ? "/" : "");
	return is_known;
}

static bool add_config_name(struct buffer *text, const struct recording_info *info,
			    const struct event *event)
{
	uint64_t config = event->attr.config;

	switch (event->attr.type) {
	case EVENT_HARDWARE:
		return add_hardware_name(text, info, config);
	case EVENT_SOFTWARE:
		return add_word(text, "PERF_COUNT_SW_", software_names, config);
	case EVENT_TRACEPOINT:
		buffer_add_name(text, event->name);
		return true;
	case EVENT_HARDWARE_CACHE:
		return add_word(text, "PERF_COUNT_HW_CACHE_RESULT_", "ACCESS MISS ",
				(uint8_t)(config >> 16)) &&
		       add_word(text, " | PERF_COUNT_HW_CACHE_OP_", "READ WRITE PREFETCH ",
				(uint8_t)(config >> 8)) &&
		       add_word(text, " | PERF_COUNT_HW_CACHE_", "L1D L1I LL DTLB ITLB BPU NODE ",
				(uint8_t)config);
	default:
		return false;
	}
}

static void print_identity(struct attr_printer *printer, const struct recording_info *info,
			   const struct event *event)
{
	const struct event_attr *attr = &event->attr;
	AUTO_BUFFER struct buffer name = { 0 };

	start_field(printer, "type");
	buffer_add_unsigned(printer->text, attr->type, 0, ' ');
	if (add_pmu_name(&name, info, attr->type) || add_word(&name, "", type_names, attr->type))
		buffer_format(printer->text, " (%s)", buffer_string(&name));
	print_decimal(printer, "size", attr->size);
	start_field(printer, "config");
	buffer_format(printer->text, "%#" PRIx64, attr->config);
	name.size = 0;
	if (add_config_name(&name, info, event))
		buffer_format(printer->text, " (%s)", buffer_string(&name));
}

void attr_fields_print(struct buffer *text, const struct recording_info *info,
		       const struct event *event, const char *assignment)
{
	const struct event_attr *attr = &event->attr;
	struct attr_printer printer = { text, assignment, false };

	print_identity(&printer, info, event);
	print_decimal(&printer, "{ sample_period, sample_freq }", attr->sample_period);
	print_sample_type(&printer, attr->sample_type);
	print_bits(&printer, "read_format", attr->read_format, read_fields);
	print_flags(&printer, attr);
	print_decimal(&printer, "{ wakeup_events, wakeup_watermark }", attr->wakeup_events);
	print_decimal(&printer, "bp_type", attr->breakpoint_type);
	print_hex(&printer, "{ bp_addr, config1 }", attr->config1);
	print_hex(&printer, "{ bp_len, config2 }", attr->config2);
	print_bits(&printer, "branch_sample_type", attr->branch_sample_type, branch_options);
	print_hex(&printer, "sample_regs_user", attr->sample_regs_user);
	print_decimal(&printer, "sample_stack_user", attr->sample_stack_user);
	if (attr->clock_id) {
		start_field(&printer, "clockid");
		buffer_add_signed(text, attr->clock_id, 0);
	}
	print_hex(&printer, "sample_regs_intr", attr->sample_regs_intr);
	print_decimal(&printer, "aux_watermark", attr->aux_watermark);
	print_decimal(&printer, "sample_max_stack", attr->sample_max_stack);
	print_decimal(&printer, "aux_sample_size", attr->aux_sample_size);
	print_decimal(&printer, "sig_data", attr->signal_data);
	print_hex(&printer, "config3", attr->config3);
}
