#include "pipeline/waits/roster.h"

struct watched_thread *roster_find(const struct roster *roster, int32_t tid)
{
	return table_get(&roster->by_tid, (uint32_t)tid);
}

struct watched_thread *roster_find_by_kernel_tid(const struct roster *roster, int32_t kernel_tid)
{
	return table_get(roster->is_in_container ? &roster->by_kernel_tid : &roster->by_tid,
			 (uint32_t)kernel_tid);
}

static void replace(struct table *table, int32_t id, struct watched_thread *thread)
{
	const struct watched_thread *old = table_get(table, (uint32_t)id);

	if (old == thread)
		return;
	if (old)
		table_remove(table, hash_number((uint32_t)id), old);
	table_put(table, (uint32_t)id, thread);
}

struct watched_thread *roster_add(struct roster *roster, int32_t tid)
{
	struct watched_thread *thread = ARENA_NEW(&roster->arena, struct watched_thread);

	vector_push(&roster->all, thread);
	replace(&roster->by_tid, tid, thread);
	return thread;
}

void roster_learn_kernel_tid(struct roster *roster, int32_t tid, int32_t kernel_tid)
{
	if (tid == kernel_tid && !roster->is_in_container)
		return;
	roster->is_in_container = true;
	replace(&roster->by_kernel_tid, kernel_tid, roster_find(roster, tid));
}

void roster_free(struct roster *roster)
{
	vector_for_each(thread, &roster->all) {
		charge_list_free(&(*thread)->life.account.unsampled);
		vector_free(&(*thread)->life.steps.all);
	}
	vector_free(&roster->all);
	table_free(&roster->by_tid);
	table_free(&roster->by_kernel_tid);
	arena_free(&roster->arena);
}
