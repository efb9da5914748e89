#include "pipeline/dimension.h"

#include <inttypes.h>

#include "locate/kernel/kernel.h"
#include "perfdata/topology.h"
#include "pipeline/batch.h"

static uint64_t read_cpu(const struct sample_question *question)
{
	return question->entry->record.cpu;
}

const struct dimension dimension_cpu = { "cpu", .number = read_cpu };

static void *open_sockets(struct session *session)
{
	struct cursor *places = NEW(struct cursor);

	*places = topology_cpu_places(session->info);
	return places;
}

static uint64_t read_socket(const struct sample_question *question)
{
	return topology_socket(*(const struct cursor *)question->state,
			       question->entry->record.cpu);
}

const struct dimension dimension_socket = { "socket", .number = read_socket, .open = open_sockets,
					    .close = free };

static uint64_t read_mapped_size(const struct sample_question *question)
{
	const struct entry *entry = question->entry;
	const struct kernel *kernel = question->session->binaries->kernel;
	const struct mapping *mapping = space_find(
		entry->record.mode == CPU_MODE_KERNEL ? entry->view.kernel : entry->view.user,
		entry->leaf.address);

	if (mapping)
		return mapping->end - mapping->start;
	return entry->leaf.frame->binary == entry->view.core_kernel && kernel->anchor_address
		       ? kernel->text_end - MIN(kernel->anchor_address, kernel->text_end)
		       : 0;
}

const struct dimension dimension_mapped_size = { "mapped_size", .number = read_mapped_size };

static void read_cgroup_namespace(const struct sample_question *question, struct buffer *text)
{
	const struct namespace_id *id = question->entry->view.cgroup_namespace;

	buffer_format(text, "%" PRIu64 "/0x%" PRIx64, id ? id->device : 0, id ? id->inode : 0);
}

const struct dimension dimension_cgroup_namespace = { "cgroup_namespace",
						      .text = read_cgroup_namespace };

static void read_recording(const struct sample_question *question, struct buffer *text)
{
	buffer_add_text(text, question->session->info->path);
}

const struct dimension dimension_recording = { "recording", .text = read_recording };

static uint64_t read_parallelism(const struct sample_question *question)
{
	return question->entry->parallelism;
}

const struct dimension dimension_parallelism = { "parallelism", .number = read_parallelism };

static uint64_t read_mispredicted(const struct sample_question *question)
{
	return question->branch && question->branch->is_mispredicted;
}

const struct dimension dimension_mispredicted = { "mispredicted", .number = read_mispredicted };

static uint64_t read_cycles(const struct sample_question *question)
{
	return question->branch ? question->branch->cycles : 0;
}

const struct dimension dimension_cycles = { "cycles", .number = read_cycles };

static uint64_t read_abort(const struct sample_question *question)
{
	return question->branch && question->branch->is_abort;
}

const struct dimension dimension_abort = { "abort", .number = read_abort };

static uint64_t read_in_transaction(const struct sample_question *question)
{
	return question->branch && question->branch->in_transaction;
}

const struct dimension dimension_in_transaction = { "in transaction",
						    .number = read_in_transaction };

static uint64_t read_history_length(const struct sample_question *question)
{
	return question->history_length;
}

const struct dimension dimension_history = { HISTORY_COLUMN, .number = read_history_length };

static uint64_t read_time(const struct sample_question *question)
{
	uint64_t time = question->entry->record.time;

	return time - time % question->dimension->parameter;
}

const struct dimension dimension_time = { "time", .number = read_time, .parameter = 1 };

static uint64_t read_state(const struct sample_question *question)
{
	return question->entry->wait.state;
}

const struct dimension dimension_state = { STATE_COLUMN, .number = read_state };

static void read_waker(const struct sample_question *question, struct buffer *text)
{
	if (question->entry->wait.waker)
		buffer_add_text(text, question->entry->wait.waker);
}

const struct dimension dimension_waker = { WAKER_COLUMN, .text = read_waker };

static uint64_t read_parameter(const struct sample_question *question)
{
	return question->dimension->parameter;
}

struct dimension dimension_run(uint64_t number)
{
	return (struct dimension){ DIMENSION_RUN, .number = read_parameter, .parameter = number };
}
