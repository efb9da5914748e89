/* The sort keys that have one value for a whole sample. */
#include <ctype.h>

#include "model/report/key_groups.h"

static const struct profile_task *task_of(const struct key_input *input)
{
	return input->values->profile->tasks.items[input->tally->task];
}

static struct key_value read_command(const struct key_input *input)
{
	return value_of_text(task_of(input)->comm);
}

static struct key_value read_command_without_numbers(const struct key_input *input)
{
	AUTO_BUFFER struct buffer name = { 0 };
	const char *comm = task_of(input)->comm;

	for (const char *c = comm; *c; c++) {
		if (!isdigit((unsigned char)*c))
			buffer_add_char(&name, *c);
		else if (c == comm || !isdigit((unsigned char)c[-1]))
			buffer_add_text(&name, "<N>");
	}
	return value_of_text(string_set_add(&input->values->texts, buffer_string(&name)));
}

/* A thread goes by the last name that it had in a sample. */
static struct key_value value_of_thread(const struct key_input *input, int32_t id, uint64_t number)
{
	const struct profile_task *task = task_of(input);

	return (struct key_value){ .type = VALUE_THREAD,
				   .number = (uint32_t)id,
				   .identity = number,
				   .task = key_values_last_task(input->values, number) ?: task };
}

static struct key_value read_thread(const struct key_input *input)
{
	return value_of_thread(input, task_of(input)->tid, thread_number(task_of(input)));
}

static struct key_value read_process(const struct key_input *input)
{
	return value_of_thread(input, task_of(input)->pid, process_number(task_of(input)));
}

static struct key_value read_cpu(const struct key_input *input)
{
	return value_of_number(VALUE_CPU, input_cell(input).number);
}

static struct key_value read_socket(const struct key_input *input)
{
	uint64_t socket = input_cell(input).number;

	return (struct key_value){ .type = VALUE_SOCKET, .number = socket, .rank = socket };
}

static struct key_value read_mapped_size(const struct key_input *input)
{
	return value_unless_zero(VALUE_MAPPED_SIZE, input_cell(input).number);
}

static struct key_value read_parent(const struct key_input *input)
{
	return value_of_text(input->parent ? input->parent->name : NULL);
}

static struct key_value read_time(const struct key_input *input)
{
	return value_of_number(VALUE_TIME, input_cell(input).number);
}

static struct key_value read_stack_end(const struct key_input *input)
{
	return value_of_text(
		stack_end_name(input->values->profile->stacks.items[input->tally->stack]->end));
}

static struct key_value read_payload(const struct key_input *input)
{
	return value_of_text(
		tally_cell(input->values->profile, input->tally, DIMENSION_PAYLOAD).text);
}

static struct key_value read_host(const struct key_input *input)
{
	return value_of_text(task_of(input)->host->name);
}

static struct key_value read_cgroup(const struct key_input *input)
{
	return value_of_text(task_of(input)->cgroup);
}

static struct key_value read_text_cell(const struct key_input *input)
{
	return value_of_text(input_cell(input).text);
}

static struct key_value read_state(const struct key_input *input)
{
	return value_of_text(thread_state_name((enum thread_state)input_cell(input).number));
}

static struct key_value read_parallelism(const struct key_input *input)
{
	return value_of_number(VALUE_SIZE, input_cell(input).number);
}

static const struct sort_key keys[] = {
	{ "comm", "Command", SCOPE_THREAD, VALUE_TEXT, read_command, .release = 1 },
	{ "pid", "Pid:Command", SCOPE_THREAD, VALUE_THREAD, read_thread, .release = 1 },
	{ "tgid", "Tgid:Command", SCOPE_THREAD, VALUE_THREAD, read_process, .release = 1 },
	{ "tid", "Tid:Command", SCOPE_THREAD, VALUE_THREAD, read_thread, .release = 1 },
	{ "cpu", "CPU", SCOPE_SAMPLE, VALUE_CPU, read_cpu, .dimension = &dimension_cpu,
	  .sample_field = SAMPLE_CPU, .record_flag = "--sample-cpu", .release = 1 },
	{ "parent", "Parent symbol", SCOPE_SAMPLE, VALUE_TEXT, read_parent,
	  .needs = NEEDS_STACKS | NEEDS_PARENT, .absent = "[other]", .release = 1 },
	{ "time", "Time", SCOPE_SAMPLE, VALUE_TIME, read_time, .needs = NEEDS_TIME,
	  .dimension = &dimension_time, .width = 12, .sample_field = SAMPLE_TIME,
	  .record_flag = "-T", .release = 1 },
	{ "unwind", "Unwind", SCOPE_SAMPLE, VALUE_TEXT, read_stack_end, .needs = NEEDS_STACKS,
	  .release = 1 },
	{ "trace", "Trace output", SCOPE_SAMPLE, VALUE_TEXT, read_payload, .needs = NEEDS_PAYLOAD,
	  .absent = "N/A", .release = 1 },
	{ "cgroup", "Cgroup", SCOPE_THREAD, VALUE_TEXT, read_cgroup, .absent = "unknown",
	  .sample_field = SAMPLE_CGROUP, .record_flag = "--all-cgroups" },
	{ "host", "Host", SCOPE_THREAD, VALUE_TEXT, read_host, .absent = UNKNOWN_HOST },
	{ "recording", "Recording", SCOPE_SAMPLE, VALUE_TEXT, read_text_cell,
	  .dimension = &dimension_recording },
	{ "state", "State", SCOPE_SAMPLE, VALUE_TEXT, read_state, .needs = NEEDS_WAITS,
	  .dimension = &dimension_state },
	{ "waker", "Waker", SCOPE_SAMPLE, VALUE_TEXT, read_text_cell,
	  .needs = NEEDS_WAITS | NEEDS_WAKERS, .dimension = &dimension_waker },
	{ "parallelism", "Parallelism", SCOPE_SAMPLE, VALUE_SIZE, read_parallelism,
	  .dimension = &dimension_parallelism },
	{ "comm_nodigit", "CommandNoDigit", SCOPE_THREAD, VALUE_TEXT, read_command_without_numbers,
	  .release = 0 },
	{ "socket", "Socket", SCOPE_SAMPLE, VALUE_SOCKET, read_socket,
	  .dimension = &dimension_socket, .sample_field = SAMPLE_CPU,
	  .record_flag = "--sample-cpu" },
	{ "dso_size", "DSO size", SCOPE_SAMPLE, VALUE_MAPPED_SIZE, read_mapped_size,
	  .dimension = &dimension_mapped_size, .absent = "unknown" },
	{ "cgroup_id", "cgroup id (dev/inode)", SCOPE_SAMPLE, VALUE_NAMESPACE, read_text_cell,
	  .dimension = &dimension_cgroup_namespace },
};

const struct key_group sample_keys = { keys, ARRAY_SIZE(keys) };
