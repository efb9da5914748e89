#include "unwind/chain.h"

#include "unwind/chain_repair.h"

struct chain_reader {
	struct unwinder *unwinder;
	enum cpu_mode mode;
	enum frame_kind next_kind, caller_kind;
	bool with_user_frames;
	struct user_chain user;
	size_t markers;
};

static enum cpu_mode mode_of_marker(uint64_t marker)
{
	switch (marker) {
	case CHAIN_KERNEL:
		return CPU_MODE_KERNEL;
	case CHAIN_USER:
	case CHAIN_USER_DEFERRED:
		return CPU_MODE_USER;
	case CHAIN_HYPERVISOR:
		return CPU_MODE_HYPERVISOR;
	case CHAIN_GUEST_KERNEL:
		return CPU_MODE_GUEST_KERNEL;
	case CHAIN_GUEST_USER:
		return CPU_MODE_GUEST_USER;
	default:
		return CPU_MODE_UNKNOWN;
	}
}

static void enter_mode(struct chain_reader *reader, enum cpu_mode mode)
{
	reader->mode = mode;
	reader->next_kind = FRAME_EXACT;
}

/*
 * The common case, in a loop that keeps its state in registers: user callers that lie in the
 * same mapping as the entry before them. It stops before any other entry.
 */
static void add_callers_in_mapping(struct chain_reader *reader, const struct mapping *last,
				   struct cursor *entries)
{
	struct unwinder *unwinder = reader->unwinder;
	const struct mapping mapping = *last;
	size_t room = MIN(cursor_left(entries) / sizeof(uint64_t),
			  unwinder->depth_limit - unwinder->out->all.count);
	enum frame_kind kind = reader->caller_kind;
	struct cursor c = *entries;
	struct step *steps;
	size_t count = 0;

	if (!mapping.start || mapping.end >= CHAIN_FIRST_MARKER ||
	    mapping.end - 1 > unwinder->unsigned_bits)
		return;
	vector_reserve(&unwinder->out->all, room);
	steps = unwinder->out->all.items + unwinder->out->all.count;
	for (; count < room; count++) {
		uint64_t address = cursor_u64(&c);
		uint64_t offset = address - mapping.start + mapping.offset;

		if (!mapping_holds(&mapping, address))
			break;
		steps[count] = (struct step){
			unwinder_listed_caller(unwinder, mapping.binary, offset, kind), address, 0
		};
	}
	unwinder->out->all.count += count;
	cursor_skip(entries, count * sizeof(uint64_t));
}

static bool add_entries(struct chain_reader *reader, struct bytes chain, bool swap)
{
	struct cursor entries = cursor_over(chain, swap);

	while (cursor_left(&entries)) {
		uint64_t address = cursor_u64(&entries);
		size_t count = reader->unwinder->out->all.count;
		const struct mapping *mapping;

		if (address >= CHAIN_FIRST_MARKER) {
			enter_mode(reader, mode_of_marker(address));
			reader->markers++;
			continue;
		}
		reader->user.third_is_zero |=
			!address && count > reader->user.leaf && count - reader->user.leaf == 2;
		if (!address || (reader->mode == CPU_MODE_USER && !reader->with_user_frames))
			continue;
		if (reader->mode == CPU_MODE_USER) {
			/* Not every recorder takes the signature off a return address. */
			address &= count > reader->user.leaf ? reader->unwinder->unsigned_bits
							     : UINT64_MAX;
			reader->user.leaf = MIN(reader->user.leaf, count);
		}
		if (!unwinder_push(reader->unwinder,
				   unwinder_chain_step(reader->unwinder, reader->mode, address,
						       reader->next_kind)))
			return false;
		reader->next_kind = reader->caller_kind;
		if (reader->mode == CPU_MODE_USER &&
		    (mapping = unwinder_user_mapping(reader->unwinder, address)))
			add_callers_in_mapping(reader, mapping, &entries);
	}
	return true;
}

/* Each entry is a call that has not returned; its source is the call instruction itself. */
static bool add_lbr_calls(struct unwinder *unwinder, const struct record *record,
			  const struct sample *sample)
{
	uint64_t leaf = record->mode == CPU_MODE_USER ? sample->ip
						      : sample_branch(record->event, sample, 0).to;
	bool fits = unwinder_push(unwinder,
				  unwinder_step_at(unwinder, CPU_MODE_USER, leaf, FRAME_EXACT));

	for (size_t i = 0; fits && i < sample->branch_count; i++) {
		uint64_t call = sample_branch(record->event, sample, i).from;

		fits = !call || unwinder_push(unwinder, unwinder_step_at(unwinder, CPU_MODE_USER,
									 call, FRAME_EXACT));
	}
	return fits;
}

static unsigned chain_limit(const struct event *event)
{
	return event->attr.sample_max_stack ? event->attr.sample_max_stack : DEFAULT_CHAIN_LIMIT;
}

unsigned recorded_chain_limit(const struct recording_info *info)
{
	unsigned limit = UINT16_MAX;

	vector_for_each(event, &info->events) {
		if (((*event)->attr.sample_type & SAMPLE_CALLCHAIN) && !(*event)->is_dummy)
			limit = MIN(limit, chain_limit(*event));
	}
	return limit;
}

/* A deferred user part has the whole limit to itself. */
static bool is_at_limit(const struct unwind_job *job, size_t markers)
{
	const struct sample *sample = job->sample;
	size_t count = sample->deferred_chain.size
			       ? sample->deferred_chain.size / sizeof(uint64_t)
			       : sample->chain.size / sizeof(uint64_t) - markers;

	return count == chain_limit(job->record->event) &&
	       !(job->record->event->attr.sample_type & SAMPLE_STACK_USER);
}

bool chain_add_frames(struct unwind_job *job, bool with_user_frames)
{
	struct unwinder *unwinder = job->unwinder;
	const struct record *record = job->record;
	const struct sample *sample = job->sample;
	bool uses_lbr =
		with_user_frames && record->event->has_lbr_call_stack && sample->branch_count;
	struct chain_reader reader = {
		.unwinder = unwinder,
		.mode = record->mode,
		/* simpleperf and our own export have stepped back already. */
		.caller_kind = unwinder->binaries->recording->is_simpleperf ||
					       unwinder->binaries->recording->has_unwound_chains
				       ? FRAME_CALLER
				       : FRAME_CHAIN_CALLER,
		.with_user_frames = with_user_frames && !uses_lbr,
		.user.leaf = SIZE_MAX,
	};

	if (!add_entries(&reader, sample->chain, record->event->swap))
		return false;
	if (uses_lbr)
		return add_lbr_calls(unwinder, record, sample);
	if (is_at_limit(job, reader.markers))
		job->judgement.end = STACK_CHAIN_LIMIT;
	enter_mode(&reader, CPU_MODE_USER);
	if (sample->deferred_chain.size &&
	    !add_entries(&reader, sample->deferred_chain, record->event->swap))
		return false;
	if (reader.user.leaf != SIZE_MAX && reader.caller_kind == FRAME_CHAIN_CALLER)
		chain_repair(unwinder, record, sample, reader.user);
	return true;
}
