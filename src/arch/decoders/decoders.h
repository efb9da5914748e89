/* The decoders, for the architectures' tables. */
#pragma once

#include "arch/instruction.h"

instruction_decoder aarch64_decode, arm_decode, i386_decode, loongarch64_decode, mips_decode,
	mips64_decode, ppc64_decode, riscv64_decode, s390x_decode, x86_64_decode;
