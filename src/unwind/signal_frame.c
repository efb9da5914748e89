#include "unwind/signal_frame.h"

static bool trampoline_is_at(const struct code *code, const struct signal_trampoline *trampoline,
			     uint64_t address)
{
	struct cursor c = code_cursor(code, address);

	for (size_t i = 0; i < trampoline->unit_count; i++) {
		uint32_t unit = trampoline->unit_size == 4   ? cursor_u32(&c)
				: trampoline->unit_size == 2 ? cursor_u16(&c)
							     : cursor_u8(&c);

		if (unit != trampoline->units[i])
			return false;
	}
	return !c.overrun;
}

/* A sample taken in the system call has its pc just past the trampoline. */
static bool trampoline_holds(const struct code *code, const struct signal_trampoline *trampoline,
			     uint64_t pc, bool is_return_address)
{
	size_t last = is_return_address || trampoline->moves_sp ? 0 : trampoline->unit_count;

	for (size_t i = 0; i <= last; i++) {
		if (trampoline_is_at(code, trampoline, pc - i * trampoline->unit_size))
			return true;
	}
	return false;
}

static void fill_row(const struct code *code, int64_t offset, struct unwind_row *row)
{
	const struct arch *arch = code->arch;
	const struct arch_signals *signals = &arch->signals;

	*row = (struct unwind_row){ .cfa.base = arch->sp,
				    .return_register = arch->pc,
				    .is_signal_frame = true,
				    .is_trampoline = true };
	if (code->big_endian)
		offset += signals->slot_size - arch_word_size(arch);
	for (size_t i = 0; i < signals->run_count; i++) {
		const struct saved_registers *run = &signals->runs[i];

		for (unsigned n = 0; n < run->count; n++)
			row->registers[run->first + n] =
				(struct place){ .kind = PLACE_AT_CFA,
						.offset = offset + (int64_t)(run->slot + n) *
									   signals->slot_size };
	}
}

bool signal_frame_row(const struct code *code, uint64_t pc, bool is_return_address,
		      struct unwind_row *row)
{
	const struct arch_signals *signals = &code->arch->signals;

	for (size_t i = 0; i < signals->trampoline_count; i++) {
		if (trampoline_holds(code, &signals->trampolines[i], pc, is_return_address)) {
			fill_row(code, signals->trampolines[i].registers_offset, row);
			return true;
		}
	}
	return false;
}
