#include "text/script/fields.h"

#include "base/strings.h"
#include "perfdata/branch_stack.h"
#include "text/script/bpf_output.h"
#include "text/wall_clock.h"

#define HEADER_FIELDS (FIELD_COMM | FIELD_TID | FIELD_CPU | FIELD_TIME | FIELD_EVENT)
#define FRAME_FIELDS (FIELD_IP | FIELD_SYM | FIELD_SYMOFF | FIELD_DSO)
#define MEMORY_FIELDS \
	(FIELD_ADDR | FIELD_DATA_SRC | FIELD_WEIGHT | FIELD_INS_LAT | FIELD_RETIRE_LAT | \
	 FIELD_PHYS_ADDR | FIELD_DATA_PAGE_SIZE | FIELD_CODE_PAGE_SIZE)

static const struct field_name {
	const char *name;
	enum script_field field;
	uint64_t needs;	    /* One of these bits of sample_type. */
	const char *remedy; /* perf record's flag for it. */
} field_names[] = {
	{ "comm", FIELD_COMM, 0, NULL },
	{ "pid", FIELD_PID, 0, NULL },
	{ "tid", FIELD_TID, 0, NULL },
	{ "cpu", FIELD_CPU, SAMPLE_CPU, "--sample-cpu" },
	{ "misc", FIELD_MISC, 0, NULL },
	{ "tod", FIELD_TOD, SAMPLE_TIME, "-k mono" },
	{ "time", FIELD_TIME, SAMPLE_TIME, "-T" },
	{ "period", FIELD_PERIOD, 0, NULL },
	{ "event", FIELD_EVENT, 0, NULL },
	{ "trace", FIELD_TRACE, 0, NULL },
	{ "addr", FIELD_ADDR, SAMPLE_ADDR, "-d" },
	{ "weight", FIELD_WEIGHT, SAMPLE_WEIGHT | SAMPLE_WEIGHT_STRUCT, "-W" },
	{ "data_src", FIELD_DATA_SRC, SAMPLE_DATA_SRC, "-d" },
	{ "ins_lat", FIELD_INS_LAT, SAMPLE_WEIGHT_STRUCT, "-W" },
	{ "retire_lat", FIELD_RETIRE_LAT, SAMPLE_WEIGHT_STRUCT, "-W" },
	{ "cgroup", FIELD_CGROUP, SAMPLE_CGROUP, "--all-cgroups" },
	{ "ip", FIELD_IP, 0, NULL },
	{ "sym", FIELD_SYM, 0, NULL },
	{ "symoff", FIELD_SYMOFF, 0, NULL },
	{ "dso", FIELD_DSO, 0, NULL },
	{ "dsoff", FIELD_DSOFF, 0, NULL },
	{ "srcline", FIELD_SRCLINE, 0, NULL },
	{ "srccode", FIELD_SRCCODE, 0, NULL },
	{ "iregs", FIELD_IREGS, SAMPLE_REGS_INTR, "-I" },
	{ "uregs", FIELD_UREGS, SAMPLE_REGS_USER, "--user-regs" },
	{ "brstack", FIELD_BRSTACK, SAMPLE_BRANCH_STACK, "-b" },
	{ "brstacksym", FIELD_BRSTACKSYM, SAMPLE_BRANCH_STACK, "-b" },
	{ "brstackoff", FIELD_BRSTACKOFF, SAMPLE_BRANCH_STACK, "-b" },
	{ "bpf-output", FIELD_BPF_OUTPUT, 0, NULL },
	{ "brstackinsn", FIELD_BRSTACKINSN, SAMPLE_BRANCH_STACK, "-b" },
	{ "brstackinsnlen", FIELD_BRSTACKINSNLEN, SAMPLE_BRANCH_STACK, "-b" },
	{ "brstackdisasm", FIELD_BRSTACKDISASM, SAMPLE_BRANCH_STACK, "-b" },
	{ "brcntr", FIELD_BRCNTR, SAMPLE_BRANCH_STACK, "-j any,counter" },
	{ "flags", FIELD_FLAGS, 0, NULL },
	{ "phys_addr", FIELD_PHYS_ADDR, SAMPLE_PHYS_ADDR, "--phys-data" },
	{ "data_page_size", FIELD_DATA_PAGE_SIZE, SAMPLE_DATA_PAGE_SIZE, "--data-page-size" },
	{ "code_page_size", FIELD_CODE_PAGE_SIZE, SAMPLE_CODE_PAGE_SIZE, "--code-page-size" },
	{ "insn", FIELD_INSN, 0, NULL },
	{ "insnlen", FIELD_INSNLEN, 0, NULL },
	{ "disasm", FIELD_DISASM, 0, NULL },
	{ "unwind", FIELD_UNWIND, 0, NULL },
};

static const char perf_only_fields[] = ",callindent,synth,metric,ipc,machine_pid,vcpu,";

static const char *const type_names[FIELD_EVENT_TYPES] = {
	[EVENT_HARDWARE] = "hw", [EVENT_SOFTWARE] = "sw",      [EVENT_TRACEPOINT] = "trace",
	[EVENT_RAW] = "raw",	 [EVENT_BREAKPOINT] = "break",
};

static bool find_field(const char *name, uint64_t *field, struct error *err)
{
	AUTO_FREE char *enclosed = must_format(",%s,", name);
	const struct field_name *nearest = field_names;

	for (size_t i = 0; i < ARRAY_SIZE(field_names); i++) {
		if (string_distance(name, field_names[i].name) <
		    string_distance(name, nearest->name))
			nearest = &field_names[i];
	}
	*field = nearest->field;
	if (string_equals(name, nearest->name))
		return true;
	if (strstr(perf_only_fields, enclosed))
		return error_usage(err, "-F %s is a field of perf that reperf does not support",
				   name);
	return error_usage(err, "-F has no field '%s'; did you mean %s?", name, nearest->name);
}

static bool parse_choice(char *list, struct field_choice *choice, struct error *err)
{
	bool is_change = list[0] == '+' || list[0] == '-';

	if (!is_change)
		*choice = (struct field_choice){ .is_list = true };
	for (char *item; (item = strsep(&list, ","));) {
		bool has_sign = item[0] == '+' || item[0] == '-';
		uint64_t field;

		if (!*item)
			continue;
		if (has_sign != is_change)
			return error_usage(
				err,
				"-F takes a list of fields, or changes with + and -, not both");
		if (!find_field(item + has_sign, &field, err))
			return false;
		choice->added = item[0] == '-' ? choice->added & ~field : choice->added | field;
		choice->removed =
			item[0] == '-' ? choice->removed | field : choice->removed & ~field;
	}
	return true;
}

bool script_fields_parse(struct script_fields *fields, const char *text, struct error *err)
{
	const char *colon = strchr(text, ':');
	AUTO_FREE char *type = colon ? must_strndup(text, (size_t)(colon - text)) : NULL;
	bool is_known_type = false;

	if (!*text)
		return error_usage(err, "-F needs a field; TYPE: alone hides one type of event");
	for (size_t i = 0; i < FIELD_EVENT_TYPES; i++) {
		AUTO_FREE char *list = must_strdup(colon ? colon + 1 : text);

		if (type && !(type_names[i] && string_equals(type, type_names[i])))
			continue;
		is_known_type = true;
		if (!parse_choice(list, &fields->by_type[i], err))
			return false;
	}
	return is_known_type ||
	       error_usage(err, "-F has no event type '%s'; use hw, sw, trace, raw or break", type);
}

static uint64_t recorded_fields(const struct event *event)
{
	uint64_t recorded =
		event->attr.type == EVENT_TRACEPOINT ? UINT64_MAX : ~(uint64_t)FIELD_TRACE;

	if (!event_has_bpf_output(event))
		recorded &= ~(uint64_t)FIELD_BPF_OUTPUT;
	for (size_t i = 0; i < ARRAY_SIZE(field_names); i++) {
		if (field_names[i].needs && !(event->attr.sample_type & field_names[i].needs))
			recorded &= ~(uint64_t)field_names[i].field;
	}
	if (!event_has_every_branch(event))
		recorded &= ~(uint64_t)EXECUTION_FIELDS;
	if (!(event->attr.branch_sample_type & BRANCH_COUNTERS))
		recorded &= ~(uint64_t)FIELD_BRCNTR;
	return recorded;
}

static const struct field_choice *choice_for(const struct script_fields *fields,
					     const struct event *event)
{
	return &fields->by_type[MIN(event->attr.type, FIELD_EVENT_TYPES - 1)];
}

uint64_t script_fields_of(const struct script_fields *fields, const struct event *event,
			  bool shows_stack)
{
	const struct field_choice *choice = choice_for(fields, event);
	uint64_t chosen = HEADER_FIELDS | FIELD_PERIOD | FRAME_FIELDS | FIELD_BPF_OUTPUT;

	if (choice->is_list)
		chosen = 0;
	else if (event->attr.type == EVENT_TRACEPOINT)
		chosen = HEADER_FIELDS | FIELD_TRACE | (shows_stack ? FRAME_FIELDS : 0);
	else if (event->attr.type == EVENT_RAW)
		chosen |= MEMORY_FIELDS;
	chosen = (chosen | choice->added) & ~choice->removed & recorded_fields(event);
	if ((chosen & FIELD_BRCNTR) && !(chosen & EXECUTION_FIELDS))
		chosen |= FIELD_BRSTACKINSN;
	return chosen & FIELD_DSOFF ? chosen | FIELD_DSO : chosen;
}

bool script_fields_lack_address(const struct script_fields *fields, const struct event *event)
{
	uint64_t describing = FIELD_SYM | FIELD_SYMOFF | FIELD_DSO | FIELD_DSOFF | FIELD_SRCLINE;
	uint64_t addresses = FIELD_IP | FIELD_ADDR | FIELD_BRSTACK | FIELD_BRSTACKSYM |
			     FIELD_BRSTACKOFF | EXECUTION_FIELDS;
	bool has_stack = event->attr.sample_type & (SAMPLE_CALLCHAIN | SAMPLE_STACK_USER);

	return (choice_for(fields, event)->added & describing) &&
	       !(script_fields_of(fields, event, has_stack) & addresses);
}

bool script_fields_check(const struct script_fields *fields, const struct recording_info *info,
			 struct error *err)
{
	uint64_t asked = 0, recorded = 0;
	struct wall_clock clock;

	vector_for_each(event, &info->events) {
		asked |= choice_for(fields, *event)->added;
		recorded |= recorded_fields(*event);
	}
	if (!wall_clock_read(info, &clock))
		recorded &= ~(uint64_t)FIELD_TOD;
	for (size_t i = 0; i < ARRAY_SIZE(field_names); i++) {
		if (info->is_packed && (asked & (FIELD_IREGS | FIELD_UREGS) & field_names[i].field))
			return error_set(
				err, ERROR_NO_DATA,
				"%s is a pack, which keeps no registers; for -F %s, read the recording that it was made from",
				info->path, field_names[i].name);
		/* BOLT looks for perf's very words, and then goes on without the addresses. */
		if (asked & ~recorded & field_names[i].field & FIELD_ADDR)
			return error_set(
				err, ERROR_NO_DATA,
				"%s: its samples have no addr field; record with `perf record -d` (Samples for '%s' event do not have ADDR attribute set. Cannot print 'addr' field.)",
				info->path, info->events.items[0]->name);
		if (field_names[i].needs && (asked & ~recorded & field_names[i].field))
			return error_set(
				err, ERROR_NO_DATA,
				"%s: its samples have no %s field; record with `perf record %s`",
				info->path, field_names[i].name, field_names[i].remedy);
	}
	return true;
}
