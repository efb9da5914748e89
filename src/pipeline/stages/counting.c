/* Takes the session's census, and on the way lists the binaries that a batch needs warmed up. */
#include "pipeline/stages/stage.h"

struct worker_census {
	struct census census;
	char own_cache_line[CACHE_LINE];
};

struct counting {
	struct session *session;
	bool lists_cold_binaries, with_lines;
	struct worker_census *by_worker;
};

static void count_sample(struct census *census, const struct batch *batch,
			 const struct entry *entry)
{
	const struct step *stack = batch_stack_or_leaf(batch, entry);
	size_t known = census->binaries_of_batch.count;
	uint64_t samples = entry_samples(entry);

	census_count_samples(census, stack, MAX(entry->depth, 1), samples);
	for (; known < census->binaries_of_batch.count; known++) {
		const struct binary *binary = census->binaries_of_batch.items[known];

		if (binary->is_generated)
			census_seek_runtime(census, binary, entry->view.user, entry->task);
	}
	if (!entry->depth)
		return;
	census_count_end(census, &stack[entry->depth - 1], entry->end, entry->judgement,
			 &entry->record, samples);
	if (entry->end == STACK_COPY_TOO_SMALL)
		census_measure_cut_stack(census, entry->view.user, stack, entry->depth, samples);
	census->stitched += entry->is_stitched;
}

static void count_batch(void *context, struct batch *batch, unsigned worker)
{
	const struct counting *counting = context;
	struct census *census = &counting->by_worker[worker].census;

	census_start_batch(census);
	vector_for_each(entry, &batch->entries) {
		if (entry->record.kind == RECORD_SAMPLE && !entry->is_filtered)
			count_sample(census, batch, entry);
	}
	batch->may_have_folded_code = false;
	if (!counting->lists_cold_binaries)
		return;
	vector_for_each(binary, &census->binaries_of_batch) {
		batch->may_have_folded_code |= binary_may_have_folded_code(*binary);
		if (!binary_is_warm(*binary, counting->with_lines))
			vector_push(&batch->cold_binaries, *binary);
	}
}

static void finish_counting(void *context)
{
	struct counting *counting = context;

	for (unsigned i = 0; i < counting->session->options.threads; i++) {
		census_merge(&counting->session->census, &counting->by_worker[i].census);
		census_free(&counting->by_worker[i].census);
	}
	free(counting->by_worker);
	free(counting);
}

bool counting_start(struct session *session, struct demand *demand, struct stage *out)
{
	struct counting *counting = NEW(struct counting);

	*counting = (struct counting){
		.session = session,
		.lists_cold_binaries = demand->symbols,
		.with_lines = demand->lines,
		.by_worker = must_zalloc(session->options.threads, sizeof(struct worker_census)),
	};
	*out = (struct stage){ .accepts_sums = true,
			       .context = counting,
			       .run = count_batch,
			       .finish = finish_counting };
	return true;
}
