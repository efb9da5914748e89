#include "pipeline/waits/losses.h"

static struct cpu_losses *losses_of(struct losses *losses, uint32_t cpu)
{
	if (cpu >= MOST_WATCHED_CPUS)
		return NULL;
	while (losses->by_cpu.count <= cpu)
		vector_add(&losses->by_cpu);
	return &losses->by_cpu.items[cpu];
}

void losses_note_record(struct losses *losses, uint32_t cpu, uint64_t time)
{
	struct cpu_losses *own = losses_of(losses, cpu);

	if (own)
		own->last_record = time;
}

void losses_add(struct losses *losses, uint32_t cpu)
{
	struct cpu_losses *own = losses_of(losses, cpu);
	uint64_t start = own ? own->last_record : 0;

	for (size_t i = losses_count(losses); i && losses->first_times.items[i - 1] > start; i--)
		losses->first_times.items[i - 1] = start;
	vector_push(&losses->first_times, start);
	*(own ? &own->count_after_last_loss : &losses->count_after_unplaced_loss) =
		losses_count(losses);
}

uint64_t losses_first_time(const struct losses *losses, size_t earlier_losses, uint32_t cpu)
{
	size_t count = losses_count(losses);

	if (cpu < losses->by_cpu.count)
		count = MAX(losses->by_cpu.items[cpu].count_after_last_loss,
			    losses->count_after_unplaced_loss);
	return count > earlier_losses ? losses->first_times.items[earlier_losses] : UINT64_MAX;
}

void losses_free(struct losses *losses)
{
	vector_free(&losses->first_times);
	vector_free(&losses->by_cpu);
}
