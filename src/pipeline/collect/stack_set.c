#include "pipeline/collect/stack_set.h"

#include <pthread.h>
#include <stdatomic.h>

#define SHARD_BITS 4
#define FIRST_CAPACITY 64

/* The hash is written first, so whoever sees the stack sees its hash too. */
struct set_slot {
	uint64_t hash;
	_Atomic(struct stack *) stack;
};

/* Lookups take no lock. Outgrown arrays are kept, as a thread may still be reading one. */
struct set_slots {
	struct set_slots *outgrown;
	size_t mask;
	struct set_slot all[];
};

/* Adding takes the lock of one shard, so workers seldom meet. */
struct stack_shard {
	pthread_mutex_t lock;
	size_t count;
	struct arena arena;
	char own_cache_line[CACHE_LINE];
};

struct stack_set {
	_Atomic(struct set_slots *) slots[1 << SHARD_BITS];
	char apart_from_writes[CACHE_LINE];
	struct stack_shard shards[1 << SHARD_BITS];
};

static size_t shard_of(uint64_t hash)
{
	return hash >> (64 - SHARD_BITS);
}

static struct set_slots *slots_of(struct stack_set *set, uint64_t hash)
{
	return atomic_load_explicit(&set->slots[shard_of(hash)], memory_order_acquire);
}

static struct stack *stack_in(struct set_slot *slot)
{
	return atomic_load_explicit(&slot->stack, memory_order_acquire);
}

static void place(struct set_slots *slots, uint64_t hash, struct stack *stack)
{
	size_t i = hash & slots->mask;

	while (stack_in(&slots->all[i]))
		i = (i + 1) & slots->mask;
	slots->all[i].hash = hash;
	atomic_store_explicit(&slots->all[i].stack, stack, memory_order_release);
}

/* outgrown may be NULL. */
static struct set_slots *grown(struct set_slots *outgrown)
{
	size_t capacity = outgrown ? (outgrown->mask + 1) * 4 : FIRST_CAPACITY;
	struct set_slots *slots =
		must_zalloc_resident(1, sizeof(*slots) + capacity * sizeof(struct set_slot));

	slots->outgrown = outgrown;
	slots->mask = capacity - 1;
	for (size_t i = 0; outgrown && i <= outgrown->mask; i++) {
		if (stack_in(&outgrown->all[i]))
			place(slots, outgrown->all[i].hash, stack_in(&outgrown->all[i]));
	}
	return slots;
}

struct stack_set *stack_set_new(void)
{
	struct stack_set *set = NEW(struct stack_set);

	for (size_t i = 0; i < ARRAY_SIZE(set->shards); i++) {
		atomic_init(&set->slots[i], grown(NULL));
		set->shards[i].lock = (pthread_mutex_t)PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP;
	}
	return set;
}

void stack_set_free(struct stack_set *set, struct arena *heir)
{
	for (size_t i = 0; i < ARRAY_SIZE(set->shards); i++) {
		for (struct set_slots *slots = set->slots[i], *next; slots; slots = next) {
			next = slots->outgrown;
			free(slots);
		}
		arena_take_over(heir, &set->shards[i].arena);
	}
	free(set);
}

/* With key NULL, an equal hash is a match. */
static struct stack *find(struct set_slots *slots, uint64_t hash, const struct stack_key *key)
{
	for (size_t i = hash & slots->mask;; i = (i + 1) & slots->mask) {
		struct stack *stack = stack_in(&slots->all[i]);

		if (!stack || (slots->all[i].hash == hash && (!key || is_same_stack(stack, key))))
			return stack;
	}
}

void stack_set_prefetch_slot(struct stack_set *set, uint64_t hash)
{
	const struct set_slots *slots = slots_of(set, hash);

	prefetch(&slots->all[hash & slots->mask]);
}

void stack_set_prefetch_stack(struct stack_set *set, uint64_t hash)
{
	const struct stack *stack = find(slots_of(set, hash), hash, NULL);

	prefetch(stack);
	prefetch_at(stack, CACHE_LINE);
}

static struct stack *add(struct stack_set *set, uint64_t hash, const struct stack_key *key)
{
	struct stack_shard *shard = &set->shards[shard_of(hash)];
	struct set_slots *slots;
	struct stack *stack;

	pthread_mutex_lock(&shard->lock);
	slots = slots_of(set, hash);
	stack = find(slots, hash, key);
	if (!stack) {
		if (++shard->count > slots->mask / 4 * 3)
			set->slots[shard_of(hash)] = slots = grown(slots);
		stack = stack_of_key(&shard->arena, UNNUMBERED_STACK, key);
		place(slots, hash, stack);
	}
	pthread_mutex_unlock(&shard->lock);
	return stack;
}

struct stack *stack_set_intern(struct stack_set *set, uint64_t hash, const struct stack_key *key)
{
	return find(slots_of(set, hash), hash, key) ?: add(set, hash, key);
}
