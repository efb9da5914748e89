#include "pipeline/repeats.h"

#include "pack/stacks.h"
#include "perfdata/format.h"

/* Of all workers together. A set that has used up its share is sent on and starts afresh. */
#define MEMORY_BUDGET ((size_t)20 << 20)
#define TABLE_ROOM (3 * sizeof(struct table_slot)) /* For each item, on average. */
#define SMALLEST_SHARE ((size_t)512 << 10)
/* Samples with these fields seldom repeat. */
#define VARYING_FIELDS \
	(SAMPLE_READ | SAMPLE_RAW | SAMPLE_BRANCH_STACK | SAMPLE_WEIGHT | SAMPLE_WEIGHT_STRUCT | \
	 SAMPLE_DATA_SRC | SAMPLE_REGS_INTR | SAMPLE_PHYS_ADDR | SAMPLE_AUX)

/* A chain starts with its length, a marker and the leaf. Leaves vary far more than their callers.
 */
#define HEAD_WORDS 3

/* Who was sampled, and how. It has no padding. */
struct sample_setting {
	const struct task *task;
	const struct event *event;
	struct space *user, *before_exec, *kernel;
	uint32_t body_size;
	uint16_t mode, has_exited;
};

/* The samples that have a setting and their callers in common. The body is that of the first. */
struct sample_family {
	struct sample_setting setting;
	uint8_t body[];
};

/* What tells apart those of a family. In a pack the words are the numbers of a stack. */
struct likeness {
	uint64_t address, head[HEAD_WORDS];
};

/* The first sample of its kind, with the sums of its repeats. */
struct original {
	const struct sample_family *family;
	struct likeness likeness;
	uint64_t first_time, last_time, period;
	uint32_t *tally_number;
	uint32_t repeats;
};

struct candidate {
	struct entry *entry;
	const struct sample_family *family;
	struct likeness likeness;
	uint64_t hash;
};

struct family_key {
	struct sample_setting setting;
	struct bytes callers; /* The end of the body. */
};

struct repeat_set {
	const struct demand *demand;
	bool is_of_pack;
	struct binary *core_kernel;
	size_t budget, size;
	struct table families, originals;
	VECTOR(struct original *) repeated;
	VECTOR(struct space *)
	held; /* While a space is held, its address stands for its contents. */
	struct arena arena;
	bool is_sent;

	VECTOR(struct candidate) candidates;
	struct arena sums;	    /* What the entries of the last batch of sums point to. */
	struct arena tally_numbers; /* The consumer reads them after the set has started afresh. */
};

struct repeat_set *repeat_set_new(const struct session *session, const struct demand *demand)
{
	struct repeat_set *set = NEW(struct repeat_set);

	set->demand = demand;
	set->is_of_pack = session->pack;
	set->budget = MAX(MEMORY_BUDGET / session->options.threads, SMALLEST_SHARE);
	return set;
}

void repeat_set_free(struct repeat_set *set)
{
	if (!set)
		return;
	vector_for_each(space, &set->held)
		space_release(*space);
	vector_free(&set->held);
	vector_free(&set->repeated);
	vector_free(&set->candidates);
	arena_free(&set->sums);
	table_free(&set->families);
	table_free(&set->originals);
	arena_free(&set->arena);
	arena_free(&set->tally_numbers);
	free(set);
}

static bool may_repeat(const struct repeat_set *set, const struct entry *entry)
{
	const struct event *event = entry->record.event;
	uint64_t varying = VARYING_FIELDS | (set->is_of_pack ? 0 : SAMPLE_STACK_USER);

	return entry->record.kind == RECORD_SAMPLE && !entry->is_filtered &&
	       !(event->attr.sample_type & varying) && (event->attr.sample_type & SAMPLE_IP) &&
	       !entry->record.sample.deferred_chain.size &&
	       entry->record.sample.body.size >= event->layout.fixed_size;
}

static size_t address_offset(const struct event *event)
{
	return event->attr.sample_type & SAMPLE_IDENTIFIER ? FIELD_SIZE : 0;
}

/* Without stacks, only the chain's length matters: it says whether the record is whole. */
static size_t head_size(const struct repeat_set *set, const struct event *event, size_t body_size)
{
	return MIN(body_size - event->layout.fixed_size,
		   (set->demand->stacks ? HEAD_WORDS : 1) * FIELD_SIZE);
}

static bool is_same_family(const void *item, const void *wanted)
{
	const struct sample_family *family = item;
	const struct family_key *key = wanted;

	return memcmp(&family->setting, &key->setting, sizeof(key->setting)) == 0 &&
	       (!key->callers.size ||
		memcmp(family->body + key->setting.body_size - key->callers.size, key->callers.data,
		       key->callers.size) == 0);
}

static const struct sample_family *intern_family(struct repeat_set *set, const struct entry *entry)
{
	const struct event *event = entry->record.event;
	struct bytes body = entry->record.sample.body;
	struct family_key key = { .setting = { entry->task, event, entry->view.user,
					       entry->view.before_exec, entry->view.kernel,
					       (uint32_t)body.size, entry->record.mode,
					       entry->view.has_exited } };
	struct sample_family *family;
	uint64_t hash;

	if (set->demand->stacks)
		key.callers = bytes_slice(body, event->layout.fixed_size + HEAD_WORDS * FIELD_SIZE,
					  UINT64_MAX);
	hash = hash_combine(hash_bytes(key.callers.data, key.callers.size) + body.size,
			    (uintptr_t)entry->task + (uintptr_t)entry->view.user + event->index);
	family = table_find(&set->families, hash, is_same_family, &key);
	if (family)
		return family;
	family = arena_alloc(&set->arena, sizeof(*family) + body.size);
	family->setting = key.setting;
	memcpy(family->body, body.data, body.size);
	table_insert(&set->families, hash, family);
	set->core_kernel = entry->view.core_kernel;
	set->size += sizeof(*family) + body.size + TABLE_ROOM;
	return family;
}

static void describe(const struct repeat_set *set, const struct record *record,
		     struct likeness *out)
{
	const struct packed_stack *packed = record->sample.resolution;
	struct bytes body = record->sample.body;
	const uint8_t *head = body.data + record->event->layout.fixed_size;
	size_t size = head_size(set, record->event, body.size);

	if (packed) {
		*out = (struct likeness){ packed->stack_pointer,
					  { packed->node, packed->placement, packed->leaf } };
		return;
	}
	*out = (struct likeness){ .address = u64_at(body.data + address_offset(record->event),
						    false) };
	if (size == sizeof(out->head))
		memcpy(out->head, head, sizeof(out->head));
	else
		memcpy(out->head, head, size);
}

/* A lookup misses the cache twice. Over a whole batch, the misses overlap. */
static void find_candidates(struct repeat_set *set, struct batch *batch)
{
	set->candidates.count = 0;
	vector_reserve(&set->candidates, batch->entries.count);
	vector_for_each(entry, &batch->entries) {
		struct candidate *next = &set->candidates.items[set->candidates.count];

		if (!may_repeat(set, entry))
			continue;
		set->candidates.count++;
		next->entry = entry;
		next->family = intern_family(set, entry);
		describe(set, &entry->record, &next->likeness);
		next->hash = hash_combine((uintptr_t)next->family + (next->likeness.head[0] << 32),
					  next->likeness.address + (next->likeness.head[2] << 32));
		table_prefetch(&set->originals, next->hash);
	}
	vector_for_each(candidate, &set->candidates) {
		const void *original = table_find(&set->originals, candidate->hash, NULL, NULL);

		prefetch(original);
		prefetch_at(original, sizeof(struct original) - 1);
	}
}

static bool is_original_of(const void *item, const void *key)
{
	const struct original *original = item;
	const struct candidate *candidate = key;

	return original->family == candidate->family &&
	       memcmp(&original->likeness, &candidate->likeness, sizeof(struct likeness)) == 0;
}

static void add_original(struct repeat_set *set, const struct candidate *candidate)
{
	struct original *original = ARENA_NEW(&set->arena, struct original);

	original->family = candidate->family;
	original->likeness = candidate->likeness;
	original->first_time = candidate->entry->record.time;
	if (set->demand->timeline)
		candidate->entry->tally_number = original->tally_number =
			ARENA_NEW(&set->tally_numbers, uint32_t);
	table_insert(&set->originals, candidate->hash, original);
	set->size += sizeof(*original) + TABLE_ROOM;
}

/* False if the sample has to go through by itself. A sum tells only of its latest time. */
static bool count_repeat(struct repeat_set *set, struct original *original,
			 const struct record *record)
{
	if (record->time < original->first_time || original->repeats == UINT32_MAX)
		return false;
	if (!original->repeats++)
		vector_push(&set->repeated, original);
	original->period += record->sample.period;
	original->last_time = MAX(original->last_time, record->time);
	return true;
}

static void start_afresh(struct repeat_set *set)
{
	table_free(&set->families);
	table_free(&set->originals);
	arena_free(&set->arena);
	set->size = 0;
	set->is_sent = false;
}

static void absorb(struct repeat_set *set, const struct candidate *candidate)
{
	struct original *original =
		table_find(&set->originals, candidate->hash, is_original_of, candidate);
	struct entry *entry = candidate->entry;

	if (!original) {
		add_original(set, candidate);
	} else if (count_repeat(set, original, &entry->record)) {
		entry->is_undecoded = entry->is_filtered = true;
		entry->depth = 0;
		entry->tally_number = original->tally_number;
	}
}

static void drop_repeats(struct batch *batch)
{
	size_t kept = 0;

	/* Nothing from the stack on is set yet. */
	vector_for_each(entry, &batch->entries) {
		if (entry->record.kind != RECORD_SAMPLE || !entry->is_undecoded)
			memmove(&batch->entries.items[kept++], entry,
				offsetof(struct entry, depth));
	}
	batch->entries.count = kept;
}

void repeat_set_absorb(struct repeat_set *set, struct batch *batch)
{
	size_t known;

	if (set->is_sent)
		start_afresh(set);
	known = set->families.count;
	find_candidates(set, batch);
	vector_for_each(candidate, &set->candidates)
		absorb(set, candidate);
	if (set->candidates.count && !set->demand->timeline)
		drop_repeats(batch);
	if (set->families.count == known)
		return;
	/* Only the replaying thread may hold a space, so the batch's holds are taken over. */
	vector_for_each(space, &batch->held)
		vector_push(&set->held, *space);
	set->size += batch->held.count * sizeof(struct space *);
	batch->held.count = 0;
}

bool repeat_set_is_due(const struct repeat_set *set, bool is_at_end)
{
	return !set->is_sent && set->size > (is_at_end ? 0 : set->budget);
}

static struct sample_record restore_sample(struct repeat_set *set, const struct original *original)
{
	const struct sample_setting *setting = &original->family->setting;
	const struct likeness *likeness = &original->likeness;
	uint8_t *body = arena_copy(&set->sums, original->family->body, setting->body_size);
	struct sample_record sample = { .body = { body, setting->body_size },
					.period = original->period };

	if (set->is_of_pack) {
		struct packed_stack packed = { (uint32_t)likeness->head[0],
					       (uint32_t)likeness->head[1],
					       (uint32_t)likeness->head[2],
					       .stack_pointer = likeness->address };

		sample.resolution = arena_copy(&set->sums, &packed, sizeof(packed));
		return sample;
	}
	memcpy(body + address_offset(setting->event), &likeness->address, FIELD_SIZE);
	memcpy(body + setting->event->layout.fixed_size, likeness->head,
	       head_size(set, setting->event, setting->body_size));
	return sample;
}

static void add_sum(struct repeat_set *set, struct batch *batch, const struct original *original)
{
	const struct sample_setting *setting = &original->family->setting;
	struct entry *entry = vector_add(&batch->entries);

	entry->record = (struct record){ .kind = RECORD_SAMPLE,
					 .mode = setting->mode,
					 .event = setting->event,
					 .time = original->last_time,
					 .pid = setting->task->pid,
					 .tid = setting->task->tid,
					 .cpu = NO_CPU,
					 .sample = restore_sample(set, original) };
	entry->task = setting->task;
	entry->view = (struct address_view){ .user = setting->user,
					     .before_exec = setting->before_exec,
					     .kernel = setting->kernel,
					     .core_kernel = set->core_kernel,
					     .has_exited = setting->has_exited };
	entry->repeats = original->repeats;
}

void repeat_set_fill(struct repeat_set *set, struct batch *batch, size_t most_entries)
{
	arena_free(&set->sums);
	while (set->repeated.count && batch->entries.count < most_entries)
		add_sum(set, batch, set->repeated.items[--set->repeated.count]);
	if (set->repeated.count)
		return;
	/* This batch goes out after all the others that use these spaces. */
	vector_for_each(space, &set->held)
		vector_push(&batch->held, *space);
	set->held.count = 0;
	set->is_sent = true;
}
