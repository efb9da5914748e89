/* A perf.data whose call chains are the unwound stacks, written as the pipeline goes. */
#include <errno.h>
#include <unistd.h>

#include "export/format.h"
#include "locate/binary_set.h"
#include "perfdata/decode.h"
#include "perfdata/encode.h"
#include "pipeline/pipeline.h"

#define SAMPLES_PER_ROUND 4096

struct perf_export {
	const struct export_job *job;
	const struct recording_info *info;
	uint64_t samples;
	VECTOR(uint64_t) chain; /* Of the sample at hand. */
	uint64_t data_size;
};

static uint64_t marker_of_mode(enum cpu_mode mode)
{
	switch (mode) {
	case CPU_MODE_KERNEL:
		return CHAIN_KERNEL;
	case CPU_MODE_HYPERVISOR:
		return CHAIN_HYPERVISOR;
	case CPU_MODE_GUEST_KERNEL:
		return CHAIN_GUEST_KERNEL;
	case CPU_MODE_GUEST_USER:
		return CHAIN_GUEST_USER;
	default:
		return CHAIN_USER;
	}
}

/*
 * A caller gets an address inside its call, as perf shows those that it unwinds. It looks an entry
 * up as it is, and a reader that steps back a byte is still there.
 */
static void make_chain(struct perf_export *export, const struct batch *batch,
		       const struct entry *entry)
{
	const struct step *steps = batch_stack_or_leaf(batch, entry);
	uint64_t marker = 0;

	export->chain.count = 0;
	for (size_t i = 0; i < MAX(entry->depth, 1); i++) {
		const struct binary *binary = steps[i].frame->binary;
		uint64_t own = binary == binary->set->unknown
				       ? marker ?: marker_of_mode(entry->record.mode)
			       : binary_is_kernel(binary) ? CHAIN_KERNEL
							  : CHAIN_USER;

		if (own != marker)
			vector_push(&export->chain, marker = own);
		vector_push(&export->chain,
			    steps[i].address - (steps[i].frame->kind == FRAME_CHAIN_CALLER));
	}
}

static void format_entry(void *context, struct batch *batch, const struct entry *entry,
			 unsigned worker __attribute__((unused)))
{
	struct perf_export *export = context;
	const struct profile_event *only = export->job->source.event;

	if (entry->record.kind != RECORD_SAMPLE) {
		side_band_add(&batch->output, &entry->record, entry->record.time);
	} else if (!only || entry->record.event->index == only->id) {
		make_chain(export, batch, entry);
		encode_sample(&batch->output, &entry->record, &entry->sample, export->chain.items,
			      export->chain.count);
		/* The records are in order, so a round may end anywhere. perf holds two at a time.
		 */
		if (++export->samples % SAMPLES_PER_ROUND == 0)
			encode_round(&batch->output, export->info);
	}
}

/* Filters leave out only samples. The other records say who those samples are. */
static void keep_other_records(void *context __attribute__((unused)), struct batch *batch,
			       unsigned worker __attribute__((unused)))
{
	vector_for_each(entry, &batch->entries)
		entry->is_filtered &= entry->record.kind == RECORD_SAMPLE;
}

static bool write_records(void *context, const struct buffer *records)
{
	struct perf_export *export = context;
	struct sink *sink = export->job->sink;

	sink_write(sink, records->data, records->size);
	export->data_size += records->size;
	return !sink->out.write_errno;
}

static void finish_file(const struct perf_export *export, const struct recording_info *info)
{
	AUTO_BUFFER struct buffer start = { 0 }, end = { 0 };
	struct sink *sink = export->job->sink;

	encode_file_start(&start, info, export->data_size);
	encode_file_end(&end, info, start.size + export->data_size);
	sink_write(sink, end.data, end.size);
	if (!sink->out.write_errno &&
	    pwrite(sink->out.fd, start.data, start.size, 0) != (ssize_t)start.size)
		sink->out.write_errno = errno ?: EIO;
}

bool perf_stream(const struct export_job *job, struct session *session)
{
	struct perf_export export = { job, .info = session->info };
	/* A file's header is filled in last, so anything else gets the format of a pipe. */
	bool is_file = job->sink->out.is_staged && !job->sink->gzip;
	AUTO_BUFFER struct buffer start = { 0 };

	if (session->info->embedded_files.count)
		notes_add(
			session->notes,
			"a perf.data for perf cannot hold the names that simpleperf stored; `reperf pack` keeps them");
	if (is_file)
		encode_file_start(&start, session->info, 0);
	else
		encode_pipe_start(&start, session->info);
	sink_write(job->sink, start.data, start.size);
	pipeline_run(session, &(struct consumer){ .demand = { .record_kinds = ~0U,
							      .stacks = true,
							      .merges_unknown_frames = true },
						  .prepares_in_order = true,
						  .context = &export,
						  .prepare = keep_other_records,
						  .format = format_entry,
						  .write = write_records });
	if (is_file)
		finish_file(&export, session->info);
	vector_free(&export.chain);
	return export.samples;
}
