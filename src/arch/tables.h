/* The architectures, for arch/ alone. Everything else gets one from the input. */
#pragma once

#include <elf.h>

#include "arch/arch.h"
#include "base/alloc.h"

#define NAMES(...) ((const char *const[]){ __VA_ARGS__, NULL })
#define SAMPLED_REGISTERS(table) \
	.sampled_registers = (table), .sampled_register_count = ARRAY_SIZE(table)

extern const struct arch arch_aarch64;
extern const struct arch arch_arm;
extern const struct arch arch_i386;
extern const struct arch arch_mips64;
extern const struct arch arch_ppc64;
extern const struct arch arch_riscv64;
extern const struct arch arch_s390x;
extern const struct arch arch_x86_64;
