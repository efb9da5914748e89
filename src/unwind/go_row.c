#include "unwind/go_row.h"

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

/* In clone, only the new thread makes calls. */
static bool is_entry(const char *function, bool is_caller)
{
	return is_named(function, "runtime.goexit") || is_named(function, "runtime.rt0_go") ||
	       string_starts_with(function, "_rt0_") ||
	       (is_caller && is_named(function, "runtime.clone"));
}

bool go_row(const struct go_table *table, const struct arch *arch, uint64_t address, bool is_caller,
	    struct unwind_row *row)
{
	struct place *return_address = &row->registers[arch_return_register(arch)];
	struct go_function function;
	int32_t size;

	if (!go_table_find(table, address, &function) ||
	    !go_frame_size(table, &function, address, &size))
		return false;
	*row = (struct unwind_row){
		.cfa = { .base = arch->sp,
			 .offset = (int64_t)size + arch_call_push_size(arch) + arch->cfa_bias },
		.return_register = arch_return_register(arch),
		.has_switched_stacks = go_switches_stacks(function.name),
	};
	if (row->has_switched_stacks || is_entry(function.name, is_caller))
		return_address->kind = PLACE_UNDEFINED;
	else if (arch->link == REGISTER_NONE)
		*return_address =
			(struct place){ PLACE_AT_CFA, .offset = -arch_call_push_size(arch) };
	else if (size) /* Go saves the link register at the bottom of the frame. */
		*return_address = (struct place){ PLACE_AT_CFA, .offset = -row->cfa.offset };
	return true;
}
