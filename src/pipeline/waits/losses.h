/*
 * When records were lost. Each CPU has a buffer of its own, and reports a loss once it has room
 * again, so what is missing lies between that CPU's last record and the report.
 */
#pragma once

#include <stdint.h>

#include "base/cpu.h"
#include "base/vector.h"

/* Records of higher CPUs are taken to have none. */
#define MOST_WATCHED_CPUS 8192

struct cpu_losses {
	uint64_t last_record;
	size_t count_after_last_loss; /* Of all losses; 0 if it had none. */
};

/* Zeroed means none. */
struct losses {
	/* For each loss, the earliest start of it and all later ones. */
	VECTOR(uint64_t) first_times;
	VECTOR(struct cpu_losses) by_cpu;
	size_t count_after_unplaced_loss;
};

/* cpu is NO_CPU in all of these if it is not known. */
void losses_note_record(struct losses *losses, uint32_t cpu, uint64_t time);
void losses_add(struct losses *losses, uint32_t cpu);
/*
 * From when records may be missing, going by the losses after the first so many; UINT64_MAX if none
 * of those can have been of this CPU.
 */
uint64_t losses_first_time(const struct losses *losses, size_t earlier_losses, uint32_t cpu);
void losses_free(struct losses *losses);

static inline size_t losses_count(const struct losses *losses)
{
	return losses->first_times.count;
}
