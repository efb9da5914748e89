#include "pipeline/packing.h"

#include "pack/writer.h"
#include "pipeline/pipeline.h"

static void add_sample(struct pack_writer *writer, const struct batch *batch,
		       const struct entry *entry)
{
	struct sample_steps steps = { entry->leaf, batch_stack(batch, entry), entry->depth,
				      entry->end, entry->judgement };

	pack_writer_add_sample(writer, &entry->record, &entry->sample, &entry->view, &steps,
			       entry->sample.branch_count
				       ? &batch->branch_steps.all.items[entry->first_branch]
				       : NULL);
}

/* Filters leave out only samples. The other records say who those samples are. */
static bool add_batch(void *writer, struct batch *batch)
{
	vector_for_each(entry, &batch->entries) {
		if (entry->record.kind != RECORD_SAMPLE)
			pack_writer_add_record(writer, &entry->record);
		else if (!entry->is_filtered)
			add_sample(writer, batch, entry);
	}
	return true;
}

bool session_pack(struct session *session, struct buffer *file, struct error *err)
{
	struct pack_writer *writer =
		pack_writer_new(session->binaries, &session->frames, &session->tail_calls);
	struct consumer consumer = {
		.demand = { .record_kinds = ~0U,
			    .stacks = true,
			    .judgements = true,
			    .branches = true,
			    .symbols = true,
			    .lines = true },
		.context = writer,
		.emit = add_batch,
	};
	uint64_t since;
	bool ok;

	session->keeps_tail_calls_apart = true;
	pipeline_run(session, &consumer);
	since = session->timing.end;
	ok = pack_writer_finish(writer, session->recording, session->options.threads, file, err);
	timing_charge(&session->timing, PHASE_NAME, &since);
	pack_writer_free(writer);
	return ok;
}
