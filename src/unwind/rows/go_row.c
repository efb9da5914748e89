#include "unwind/rows/go_row.h"

#include "base/strings.h"

/* The symbol table marks assembly with a suffix. */
static bool is_named(const char *function, const char *name)
{
	return string_starts_with(function, name) &&
	       (!function[strlen(name)] || string_equals(function + strlen(name), ".abi0"));
}

bool go_switches_stacks(const char *function)
{
	static const char *const names[] = {
		"runtime.systemstack",
		"runtime.mcall",
		"runtime.morestack",
		"runtime.asmcgocall",
		"runtime.nanotime1",
		"runtime.walltime",
		"time.now",
	};

	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		if (is_named(function, names[i]))
			return true;
	}
	return false;
}

/* The scheduler runs for no goroutine, and in clone only the new thread makes calls. */
static bool is_entry(const struct go_function *function, bool is_caller)
{
	const char *name = function->name;

	if (is_caller && (is_named(name, "runtime.mcall") || is_named(name, "runtime.clone")))
		return true;
	/* Go's own tracebacks stop at its signal handler, but a signal frame lies beyond. */
	return (function->is_outermost && !is_named(name, "runtime.sigtramp")) ||
	       string_starts_with(name, "_rt0_");
}

/* A signal handler makes it look as if the interrupted instruction had called these. */
static bool is_injected(const char *name)
{
	return is_named(name, "runtime.asyncPreempt") || is_named(name, "runtime.sigpanic") ||
	       is_named(name, "runtime.sigpanic0");
}

/* What that handler pushes, with the interrupted link register at the bottom. */
static int injected_frame_size(const struct arch *arch)
{
	if (arch->elf_machine == EM_PPC64)
		return 32;
	return arch->elf_machine == EM_AARCH64 ? 16 : arch_word_size(arch);
}

static void fill_pushing_row(const struct arch *arch, int32_t size, bool is_caller,
			     struct unwind_row *row)
{
	const struct frame_record *record = &arch->frame_record;

	row->cfa.offset += size;
	if (!arch->is_64 || !size)
		return;
	/* On x86-64, whatever has a frame keeps a frame pointer, which outlasts a change of sp. */
	row->registers[record->base] =
		(struct place){ PLACE_AT_CFA, .offset = record->link_offset - record->cfa_offset };
	if (row->has_switched_stacks && is_caller)
		row->cfa = (struct cfa_rule){ .base = record->base, .offset = record->cfa_offset };
}

/* Go saves the link register at the bottom of the frame. */
static void fill_linking_row(const struct arch *arch, int32_t size, struct unwind_row *row)
{
	int pushed = row->is_signal_frame ? injected_frame_size(arch) : 0;

	row->cfa.offset += (int64_t)size + pushed;
	if (pushed) {
		row->return_register = arch->pc;
		row->registers[arch->pc] =
			(struct place){ PLACE_IN_REGISTER, .source = arch->link };
		row->registers[arch->link] =
			(struct place){ PLACE_AT_CFA, .offset = size - row->cfa.offset };
	}
	if (size)
		row->registers[row->return_register] =
			(struct place){ PLACE_AT_CFA, .offset = -row->cfa.offset };
}

bool go_row(const struct go_table *table, const struct arch *arch, uint64_t pc, bool is_caller,
	    struct unwind_row *row)
{
	struct go_function function;
	int32_t size;
	bool is_last;

	/* No function ends in a call, and some made-up return addresses are a function's start. */
	if (!go_table_find(table, pc, &function) || !go_frame_size(table, &function, pc, &size))
		return false;
	is_last = is_entry(&function, is_caller);
	arch_row_at_call(arch, row);
	row->is_trampoline = is_caller && pc == function.start;
	row->is_signal_frame = is_injected(function.name);
	/* cgocallback has a like frame on both of its stacks. */
	row->has_switched_stacks =
		function.writes_sp && !is_last && !is_named(function.name, "runtime.cgocallback");
	if (arch->link == REGISTER_NONE)
		fill_pushing_row(arch, size, is_caller, row);
	else
		fill_linking_row(arch, size, row);
	if (is_last || (row->has_switched_stacks && row->cfa.base == arch->sp))
		row->registers[row->return_register].kind = PLACE_UNDEFINED;
	return true;
}
