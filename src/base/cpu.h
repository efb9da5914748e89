/* Where a sample was taken, in the words that recordings and profiles share. */
#pragma once

#include <stdint.h>

#define NO_CPU UINT32_MAX

enum cpu_mode {
	CPU_MODE_UNKNOWN,
	CPU_MODE_KERNEL,
	CPU_MODE_USER,
	CPU_MODE_HYPERVISOR,
	CPU_MODE_GUEST_KERNEL,
	CPU_MODE_GUEST_USER,
};

static inline enum cpu_mode cpu_mode_from(uint64_t number)
{
	return number <= CPU_MODE_GUEST_USER ? (enum cpu_mode)number : CPU_MODE_UNKNOWN;
}
