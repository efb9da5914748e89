/* The architectures, for arch/ alone. Everything else gets one from the input. */
#pragma once

#include <elf.h>

#include "arch/arch.h"
#include "arch/decoders/decoders.h"
#include "base/alloc.h"

#define NAMES(...) ((const char *const[]){ __VA_ARGS__, NULL })
#define SAMPLED_REGISTERS(table) \
	.sampled_registers = (table), .sampled_register_count = ARRAY_SIZE(table)
#define SIGNALS(trampolines, runs, slot_size) \
	.signals = { trampolines, ARRAY_SIZE(trampolines), runs, ARRAY_SIZE(runs), slot_size }
#define UNITS(size, ...) \
	.unit_size = (size), .unit_count = sizeof((uint32_t[]){ __VA_ARGS__ }) / sizeof(uint32_t), \
	.units = { __VA_ARGS__ }
#define REGISTER_RANGE(first, last) ((UINT64_C(2) << (last)) - (UINT64_C(1) << (first)))
#define REGISTER_BIT(number) (UINT64_C(1) << (number))

/* Where every signal frame has a siginfo_t, and the generic ucontext_t its registers. */
#define SIGINFO_SIZE 128
#define GENERIC_MCONTEXT_OFFSET 176

extern const struct arch arch_aarch64;
extern const struct arch arch_arm;
extern const struct arch arch_i386;
extern const struct arch arch_loongarch64;
extern const struct arch arch_mips;
extern const struct arch arch_mips64;
extern const struct arch arch_ppc64;
extern const struct arch arch_riscv64;
extern const struct arch arch_s390x;
extern const struct arch arch_x86_64;
