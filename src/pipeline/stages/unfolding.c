/*
 * Gives each frame in folded code the name that its caller called. The samples for which that is
 * not known are counted, so that the user can be told which functions share their time.
 */
#include "unwind/unfolding.h"

#include "pipeline/leaf_filter.h"
#include "pipeline/stages/stage.h"
#include "unwind/frame_name.h"

enum sharing {
	SHARING_UNKNOWN,
	SHARING_NONE,
	SHARING_UNDECIDED,
};

struct unfolder {
	VECTOR(uint8_t) sharing; /* By the frame's id. */
	struct table by_call;	 /* The frames to use, by the ids of a frame and its caller. */
	struct table shared;	 /* Owned struct shared_code, by the id of a sampled frame. */
	struct leaf_filter leaves;
	char own_cache_line[CACHE_LINE];
};

struct unfolding {
	struct session *session;
	bool follows_census; /* That marks the batches which are worth a look. */
	struct unfolder *by_worker;
};

static bool is_undecided(struct unfolder *unfolder, const struct frame *frame)
{
	struct frame_name name;

	while (unfolder->sharing.count <= frame->id)
		vector_push(&unfolder->sharing, SHARING_UNKNOWN);
	if (unfolder->sharing.items[frame->id] == SHARING_UNKNOWN) {
		name.sharer = NULL;
		if (binary_may_have_folded_code(frame->binary))
			frame_name_find_mangled(frame, NAME_SYMBOL, &name);
		unfolder->sharing.items[frame->id] = name.sharer ? SHARING_UNDECIDED : SHARING_NONE;
	}
	return unfolder->sharing.items[frame->id] == SHARING_UNDECIDED;
}

/* From the outside in, as a caller must be known before it can tell of its callee. */
static void unfold_stack(struct session *session, struct unfolder *unfolder, struct step *steps,
			 size_t depth)
{
	for (size_t i = depth; i > 1; i--) {
		struct frame *frame = steps[i - 2].frame, *caller = steps[i - 1].frame;
		uint64_t call = (uint64_t)frame->id << 32 | caller->id;

		if (!is_undecided(unfolder, frame))
			continue;
		if (!table_get(&unfolder->by_call, call))
			table_put(&unfolder->by_call, call,
				  unfold_frame(&session->frames, frame, caller));
		steps[i - 2].frame = table_get(&unfolder->by_call, call);
	}
}

static void count_undecided(struct unfolder *unfolder, const struct frame *leaf, uint64_t samples)
{
	struct shared_code *shared = table_get(&unfolder->shared, leaf->id);
	struct frame_name name;

	if (!shared) {
		frame_name_find_mangled(leaf, NAME_SYMBOL, &name);
		shared = NEW(struct shared_code);
		*shared = (struct shared_code){ leaf->binary, name.symbol, name.sharer,
						name.sharer_count, 0 };
		table_put(&unfolder->shared, leaf->id, shared);
	}
	shared->samples += samples;
}

static void unfold_sample(struct session *session, struct unfolder *unfolder, struct batch *batch,
			  struct entry *entry)
{
	struct step *steps = entry->depth ? &batch->steps.all.items[entry->first_step] : NULL;
	bool starts_with_leaf = steps && steps[0].frame == entry->leaf.frame;

	if (!session->pack)
		unfold_stack(session, unfolder, steps, entry->depth);
	if (starts_with_leaf)
		entry->leaf.frame = steps[0].frame;
	if (!entry->leaf.frame->is_variant && !is_undecided(unfolder, entry->leaf.frame))
		return;
	/* The resolver has let it pass, as its name was not settled. */
	entry->is_filtered |=
		!leaf_filter_passes(&unfolder->leaves, &session->filter, entry->leaf.frame);
	if (!entry->is_filtered && !entry->leaf.frame->is_variant)
		count_undecided(unfolder, entry->leaf.frame, entry_samples(entry));
}

static void unfold_batch(void *context, struct batch *batch, unsigned worker)
{
	const struct unfolding *unfolding = context;

	if (unfolding->follows_census && !batch->may_have_folded_code)
		return;
	vector_for_each(entry, &batch->entries) {
		if (entry->record.kind == RECORD_SAMPLE && !entry->is_filtered)
			unfold_sample(unfolding->session, &unfolding->by_worker[worker], batch,
				      entry);
	}
}

static void finish_unfolding(void *context)
{
	struct unfolding *unfolding = context;

	for (unsigned i = 0; i < unfolding->session->options.threads; i++) {
		struct unfolder *unfolder = &unfolding->by_worker[i];

		table_for_each(slot, &unfolder->shared) {
			vector_push(&unfolding->session->census.shared_code,
				    *(struct shared_code *)slot->item);
			free(slot->item);
		}
		leaf_filter_free(&unfolder->leaves);
		table_free(&unfolder->shared);
		table_free(&unfolder->by_call);
		vector_free(&unfolder->sharing);
	}
	census_sum_shared_code(&unfolding->session->census);
	free(unfolding->by_worker);
	free(unfolding);
}

static bool start(struct session *session, bool follows_census, struct stage *out)
{
	struct unfolding *unfolding = NEW(struct unfolding);

	*unfolding = (struct unfolding){ session, follows_census,
					 must_zalloc(session->options.threads,
						     sizeof(struct unfolder)) };
	*out = (struct stage){ .accepts_sums = true,
			       .context = unfolding,
			       .run = unfold_batch,
			       .finish = finish_unfolding };
	return true;
}

/* These filters come before the census, and need the names. */
static bool filters_by_name(const struct session *session)
{
	return filter_selects_by_stack(&session->filter) || session->filter.symbols.table.count;
}

bool early_unfolding_start(struct session *session, struct demand *demand __attribute__((unused)),
			   struct stage *out)
{
	return filters_by_name(session) && start(session, false, out);
}

bool unfolding_start(struct session *session, struct demand *demand, struct stage *out)
{
	return demand->symbols && !filters_by_name(session) && start(session, true, out);
}
