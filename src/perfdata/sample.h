/* The fields of a sample. The large ones stay in the input, in the event's byte order. */
#pragma once

#include "perfdata/record.h"

/* Call chain entries from CHAIN_FIRST_MARKER up are no addresses: they say whose frames follow. */
#define CHAIN_HYPERVISOR ((uint64_t)-32)
#define CHAIN_KERNEL ((uint64_t)-128)
#define CHAIN_USER ((uint64_t)-512)
#define CHAIN_USER_DEFERRED ((uint64_t)-640)
#define CHAIN_GUEST_KERNEL ((uint64_t)-2176)
#define CHAIN_GUEST_USER ((uint64_t)-2560)
#define CHAIN_FIRST_MARKER ((uint64_t)-4095)

enum register_abi {
	REGISTER_ABI_NONE,
	REGISTER_ABI_32,
	REGISTER_ABI_64,
};

struct register_block {
	uint64_t abi, mask;
	struct bytes values; /* A u64 for each bit of mask. */
};

#define NO_BRANCH_REGISTER UINT64_MAX

struct branch {
	uint64_t from, to;
	uint16_t cycles;
	uint8_t type, extended_type, speculation;
	bool is_mispredicted, is_predicted, in_transaction, is_abort;
};

/* A field that was not recorded is zero. */
struct sample {
	uint64_t ip, address, weight, data_source, physical_address, cgroup;
	struct bytes chain;	     /* u64 entries. A deferral's marker and cookie are cut off. */
	struct bytes deferred_chain; /* User addresses that continue it. */
	struct bytes raw;
	struct bytes branches;
	size_t branch_count;
	uint64_t newest_branch_register; /* In the CPU's ring of them, or NO_BRANCH_REGISTER. */
	const uint8_t *branch_counters;	 /* A u64 for each branch, or NULL. */
	struct register_block user_registers, interrupt_registers;
	struct bytes stack; /* The valid part of the copy, from the user stack pointer up. */
	bool stack_is_full; /* The copy stopped at its size limit, not at the stack's end. */
	uint64_t transaction, data_page_size, code_page_size;
	uint16_t instruction_latency, retire_latency;
};

/* Any thread may call this. False if the record is short; *out has the fields before the cut. */
bool sample_decode(const struct event *event, const struct sample_record *record,
		   struct sample *out);
/* Index 0 is the newest branch. */
struct branch sample_branch(const struct event *event, const struct sample *sample, size_t index);
/* Some bits for each event of the group: how often it occurred since the branch before. */
uint64_t sample_branch_counters(const struct event *event, const struct sample *sample,
				size_t index);

/* Some kernels also list the registers that hold no branch yet. */
static inline bool branch_is_filled(const struct branch *branch)
{
	return branch->from || branch->to;
}
