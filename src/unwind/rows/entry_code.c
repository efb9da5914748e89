#include "unwind/rows/entry_code.h"

#include "base/strings.h"
#include "unwind/rows/symbolic.h"

#define MAX_STEPS_TO_EXIT 5
#define LONGEST_STRAIGHT_PATH 8

static bool saves_link(const struct arch *arch, const struct instruction *in)
{
	for (size_t i = 0; i < in->operation_count; i++) {
		if (in->operations[i].kind == OPERATION_STORE &&
		    in->operations[i].target == arch->link)
			return true;
	}
	return false;
}

/* Without a symbol's size, entry code runs as far as the first jump or the next prologue. */
bool entry_code_starts_program(const struct code *code, const struct code_site *site)
{
	struct instruction in = { .address = site->entry_point, .mode.is_thumb = site->is_thumb };
	/* A leaf past a call may be in the next function. */
	enum flow last_flow = site->follows_call ? FLOW_INDIRECT_CALL : FLOW_SYSTEM_CALL;

	if (!site->entry_point || site->function_end)
		return site->entry_point && site->function_start == site->entry_point;
	if (site->pc - site->entry_point >= MAX_ENTRY_SIZE ||
	    (site->pc == site->entry_point && site->follows_call))
		return false;
	while (in.address + in.size < site->pc && in.flow <= last_flow &&
	       !saves_link(code->arch, &in))
		code_decode(code, in.address + in.size, in.mode, &in);
	return in.address + in.size == site->pc && in.flow <= last_flow;
}

/* Old ARM cores cannot call through a register, so they call a jump through one. */
static bool calls_through_pointer(const struct code *code, const struct instruction *call)
{
	struct instruction jump;

	if (call->flow == FLOW_INDIRECT_CALL || !code->arch->code.has_thumb)
		return call->flow == FLOW_INDIRECT_CALL;
	code_decode(code, call->destination, call->mode, &jump);
	return jump.flow == FLOW_INDIRECT_JUMP;
}

bool entry_code_ends_thread(const struct code *code, const struct code_site *site)
{
	const struct arch_code *traits = &code->arch->code;
	struct symbolic_run run = { .code = code };
	struct symbolic_state state;
	struct instruction in;
	struct value number;

	if (!site->follows_call || !code_call_before(code, site->pc, site->is_thumb, &in) ||
	    !calls_through_pointer(code, &in))
		return false;
	symbolic_start(&state);
	for (unsigned i = 0; i < MAX_STEPS_TO_EXIT && (!i || in.flow <= FLOW_PADDING); i++) {
		code_decode(code, in.address + in.size, in.mode, &in);
		symbolic_execute(&run, &state, &in);
	}
	vector_free(&run.loads);
	number = state.registers[traits->system_call_register];
	return in.flow == FLOW_SYSTEM_CALL && number.symbol == SYMBOL_ZERO &&
	       number.offset == traits->exit_call;
}

/* Steps on to the next instruction that leaves the straight path, if one is near. */
static enum flow next_flow(const struct code *code, struct instruction *in)
{
	for (unsigned i = 0; i < LONGEST_STRAIGHT_PATH && (!i || in->flow == FLOW_NEXT); i++)
		code_decode(code, in->address + in->size, in->mode, in);
	return in->flow;
}

bool entry_code_runs_main(const struct code *code, const struct code_site *site,
			  const struct symtab *symbols)
{
	const struct symbol *callee;
	struct instruction in;

	if (!site->follows_call || !code_call_before(code, site->pc, site->is_thumb, &in) ||
	    !calls_through_pointer(code, &in) || next_flow(code, &in) != FLOW_CALL)
		return false;
	callee = symtab_find(symbols, in.destination);
	return callee && string_equals(callee->name, "exit");
}

/* Whether straight code leads to a call of _exit, or to a nameless one that a trap follows. */
static bool only_exits(const struct code *code, const struct code_site *site,
		       const struct symtab *symbols)
{
	struct instruction in = { .address = site->pc, .mode.is_thumb = site->is_thumb };
	const struct symbol *callee;

	if (next_flow(code, &in) != FLOW_CALL)
		return false;
	callee = symtab_find(symbols, in.destination);
	if (callee)
		return string_equals(callee->name, "_exit") ||
		       string_equals(callee->name, "_Exit") ||
		       string_equals(callee->name, "_exit@plt");
	code_decode(code, in.address + in.size, in.mode, &in);
	return in.flow == FLOW_STOP;
}

/* That code follows a return or a jump. In a garbled stack, few addresses do. */
static bool follows_end_of_path(const struct code *code, const struct code_site *site)
{
	struct instruction in;

	for (unsigned size = code->arch->code.alignment; size <= sizeof(uint32_t);
	     size += code->arch->code.alignment) {
		code_decode(code, site->pc - size,
			    (struct decoder_mode){ .is_thumb = site->is_thumb }, &in);
		if (in.size == size && !in.may_fall_through &&
		    (in.flow == FLOW_RETURN || in.flow == FLOW_INDIRECT_JUMP))
			return true;
	}
	return false;
}

/* Boost.Context has it at the end of make_fcontext, which many runtimes have adopted. */
bool entry_code_ends_fiber(const struct code *code, const struct code_site *site,
			   const struct symtab *symbols)
{
	const struct symbol *function = symtab_find(symbols, site->pc);

	if (!site->follows_call)
		return false;
	if (function && function->start < site->pc &&
	    string_ends_with(function->name, "make_fcontext"))
		return true;
	return follows_end_of_path(code, site) && only_exits(code, site, symbols);
}

bool entry_code_runs_cxx_thread(const struct code *code, const struct code_site *site)
{
	struct instruction in;

	return site->follows_call && code_call_before(code, site->pc, site->is_thumb, &in) &&
	       in.flow == FLOW_INDIRECT_CALL && next_flow(code, &in) == FLOW_INDIRECT_CALL &&
	       next_flow(code, &in) == FLOW_RETURN;
}
