/* Readers of PLT stubs, for the architectures whose linkers lay them out in several ways. */
#pragma once

#include "base/cursor.h"

struct plt_stub {
	uint64_t got_slot; /* The address that it jumps through; 0 if no stub starts here. */
	uint32_t size;	   /* Never 0: without a stub, the distance to where one could start. */
};

/* got is the address of the global offset table. */
typedef struct plt_stub plt_stub_reader(struct bytes code, uint64_t address, uint64_t got);

plt_stub_reader x86_64_read_plt_stub, i386_read_plt_stub, aarch64_read_plt_stub, arm_read_plt_stub,
	ppc64_read_plt_stub;
