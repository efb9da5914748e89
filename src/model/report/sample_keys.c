/* The sort keys that have one value for a whole sample. */
#include "model/report/key_groups.h"

static const struct profile_task *task_of(const struct subject *subject)
{
	return subject->values->profile->tasks.items[subject->tally->task];
}

static struct key_value read_command(const struct subject *subject)
{
	return value_of_text(task_of(subject)->comm);
}

/* A thread goes by the last name that it had in a sample. */
static struct key_value value_of_thread(const struct subject *subject, int32_t id)
{
	const struct profile_task *task = task_of(subject);

	return (struct key_value){ .type = VALUE_THREAD,
				   .number = (uint32_t)id,
				   .identity = task->host->id,
				   .task = key_values_last_task(subject->values, task->host, id)
						   ?: task };
}

static struct key_value read_thread(const struct subject *subject)
{
	return value_of_thread(subject, task_of(subject)->tid);
}

static struct key_value read_process(const struct subject *subject)
{
	return value_of_thread(subject, task_of(subject)->pid);
}

static struct key_value read_cpu(const struct subject *subject)
{
	return value_of_number(VALUE_CPU, subject_cell(subject).number);
}

static struct key_value read_parent(const struct subject *subject)
{
	return value_of_text(subject->parent ? subject->parent->name : NULL);
}

static struct key_value read_time(const struct subject *subject)
{
	return value_of_number(VALUE_TIME, subject_cell(subject).number);
}

static struct key_value read_stack_end(const struct subject *subject)
{
	return value_of_text(
		stack_end_name(subject->values->profile->stacks.items[subject->tally->stack]->end));
}

static struct key_value read_payload(const struct subject *subject)
{
	return value_of_text(
		tally_cell(subject->values->profile, subject->tally, DIMENSION_PAYLOAD).text);
}

static struct key_value read_host(const struct subject *subject)
{
	return value_of_text(task_of(subject)->host->name);
}

static struct key_value read_text_cell(const struct subject *subject)
{
	return value_of_text(subject_cell(subject).text);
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
	{ "host", "Host", SCOPE_THREAD, VALUE_TEXT, read_host, .absent = UNKNOWN_HOST },
	{ "recording", "Recording", SCOPE_SAMPLE, VALUE_TEXT, read_text_cell,
	  .dimension = &dimension_recording },
};

const struct key_group sample_keys = { keys, ARRAY_SIZE(keys) };
