#include "perfdata/machine_guess.h"

#include "perfdata/sample.h"

#define SCAN_AHEAD_SIZE ((uint64_t)32 << 20)
#define FIRST_REGISTERS(count) (((uint64_t)1 << (count)) - 1)
#define X86_64_REGISTERS 0xff0fff
#define AARCH64_VECTOR_GRANULE ((uint64_t)1 << 46)
#define STACK_ALIGNMENT 8
#define MAX_STACK_SIZE ((uint64_t)64 << 20)

enum {
	I386_CS = 10,
	I386_USER_CS = 0x73,
	I386_COMPAT_CS = 0x23,
	I386_SS = 11,
	I386_SS_STEP = 8
};
enum {
	RISCV_SP = 2,
	RISCV_GP = 3
};
enum {
	MIPS_K0 = 26,
	MIPS_K1 = 27,
	MIPS_SP = 29
};

/* The masks that need a look at the registers have no gaps. */
static uint64_t slot(struct cursor registers, size_t index)
{
	cursor_skip(&registers, index * FIELD_SIZE);
	return cursor_u64(&registers);
}

static bool is_stack_pointer(uint64_t value)
{
	return value && value % STACK_ALIGNMENT == 0;
}

static bool has_i386_segments(struct cursor registers)
{
	uint16_t code = (uint16_t)slot(registers, I386_CS),
		 stack = (uint16_t)slot(registers, I386_SS);

	return (code == I386_USER_CS || code == I386_COMPAT_CS) && stack == code + I386_SS_STEP;
}

static bool lacks_i386_segments(struct cursor registers)
{
	return !has_i386_segments(registers);
}

/* LoongArch has the same mask, and its stack pointer in the slot of RISC-V's global pointer. */
static bool has_riscv_pointers(struct cursor registers)
{
	uint64_t stack = slot(registers, RISCV_SP);

	return is_stack_pointer(stack) && stack > slot(registers, RISCV_GP) + MAX_STACK_SIZE;
}

static bool hides_mips_kernel_registers(struct cursor registers)
{
	return !slot(registers, MIPS_K0) && !slot(registers, MIPS_K1) &&
	       is_stack_pointer(slot(registers, MIPS_SP));
}

/* perf asks for all of a machine's registers, so the mask is that machine's. */
static const struct machine_candidate {
	const char *little_endian_name, *big_endian_name;
	uint64_t mask;
	bool (*fits)(struct cursor registers); /* NULL if the mask says it all. */
} candidates[] = {
	{ "x86_64", NULL, X86_64_REGISTERS, NULL },
	{ "aarch64", "aarch64_be", FIRST_REGISTERS(33), NULL },
	{ "aarch64", "aarch64_be", FIRST_REGISTERS(33) | AARCH64_VECTOR_GRANULE, NULL },
	{ NULL, "s390x", FIRST_REGISTERS(34), NULL },
	{ "ppc64le", "ppc64", FIRST_REGISTERS(43), NULL },
	{ "ppc64le", "ppc64", FIRST_REGISTERS(44), NULL },
	{ "ppc64le", "ppc64", FIRST_REGISTERS(45), NULL },
	{ "i686", NULL, FIRST_REGISTERS(16), has_i386_segments },
	{ "armv7l", "armv7b", FIRST_REGISTERS(16), lacks_i386_segments },
	{ "riscv64", NULL, FIRST_REGISTERS(32), has_riscv_pointers },
	{ "mips64", "mips64", FIRST_REGISTERS(32), hides_mips_kernel_registers },
};

/* How many more of the run's samples speak for the candidate than against it. */
static int64_t count_votes(const struct metadata *metadata, const struct run *run,
			   const struct machine_candidate *candidate)
{
	int64_t votes = 0;

	for (const uint8_t *pos = run->pos; pos < run->end;) {
		struct raw_record raw = kernel_record_at(pos, metadata->swap);
		struct cursor c = raw_record_body(&raw, metadata->swap);
		struct sample_record record = { .body = cursor_rest(&c) };
		struct sample sample;

		pos += raw.size;
		if (raw.type != TYPE_SAMPLE)
			continue;
		sample_decode(decode_key(metadata, &raw, metadata->swap).event, &record, &sample);
		if (sample.user_registers.mask == candidate->mask)
			votes += candidate->fits(
					 cursor_over(sample.user_registers.values, metadata->swap))
					 ? 1
					 : -1;
	}
	return votes;
}

static bool samples_agree(struct scanner *scanner, const struct machine_candidate *candidate)
{
	int64_t votes = 0;

	/* A live pipe is not waited for. */
	while (scanner->input.size && scanner->scanned_bytes < SCAN_AHEAD_SIZE &&
	       scanner_advance(scanner, true) == SCAN_MORE)
		continue;
	vector_for_each(run, &scanner->queue.heap)
		votes += count_votes(&scanner->metadata, run, candidate);
	return votes > 0;
}

const char *machine_guess(struct scanner *scanner)
{
	const struct recording_info *info = &scanner->metadata.info;
	const char *found = NULL;
	uint64_t mask = 0;

	vector_for_each(event, &info->events)
		mask |= (*event)->attr.sample_regs_user;
	for (size_t i = 0; i < ARRAY_SIZE(candidates); i++) {
		const struct machine_candidate *candidate = &candidates[i];
		const char *name = info->big_endian ? candidate->big_endian_name
						    : candidate->little_endian_name;

		if (!name || candidate->mask != mask ||
		    (candidate->fits && !samples_agree(scanner, candidate)))
			continue;
		if (found)
			return NULL;
		found = name;
	}
	return found;
}
