/*
 * There are two witnesses. The code ahead undoes the frame before it returns; the code from the
 * function's start built it. The first needs no symbol, and the second works where nothing returns.
 */
#include "unwind/analysis.h"

#include "arch/decoding.h"
#include "unwind/paths.h"

#define MAX_STEPS 20000		 /* Instructions in one search. */
#define MAX_START_DISTANCE 16384 /* Bytes searched back for a prologue. */
#define MAX_START_CANDIDATES 8
#define MAX_PROLOGUE_GAP 32 /* Bytes between two parts of one prologue. */
#define MAX_EPILOGUE_STEPS 24
#define MAX_STEPS_TO_EXIT 5

enum confidence {
	NO_ANSWER,
	IF_TAIL_CALL,	 /* An indirect jump with no epilogue before it. */
	IF_SAME_FRAME,	 /* Taken from another place in the function's body. */
	IF_CALLS_RETURN, /* The path crosses calls. */
	SURE,
};

struct answer {
	enum confidence confidence;
	struct unwind_row row;
};

static struct paths paths_for(const struct code *code, const struct code_site *site,
			      unsigned max_steps)
{
	return (struct paths){
		.run.code = code,
		.barriers = { site->function_end, site->entry_point },
		.steps_left = max_steps,
	};
}

/* A function that calls has a frame. A path without one has left it through a call. */
static bool had_frame_at_calls(const struct arch *arch, const struct path *path)
{
	struct value sp = path->state.registers[arch->sp];

	return sp.symbol != path->sp_at_call.symbol ||
	       (int64_t)sp.offset - path->sp_at_call.offset > arch_call_push_size(arch);
}

/* The row for the path's start, if it leaves the function here. */
static bool leave_function(struct paths *paths, struct path *path, const struct instruction *last,
			   struct unwind_row *row)
{
	const struct arch *arch = paths->run.code->arch;
	unsigned via = last->flow == FLOW_RETURN ? last->via : arch->link;

	if (via == REGISTER_NONE) { /* What the tail-called function's return will do. */
		struct instruction pop = { 0 };

		via = REGISTER_SCRATCH;
		emit(&pop, OPERATION_LOAD, via, arch->sp, 0);
		emit_add(&pop, arch->sp, arch->sp, arch_call_push_size(arch));
		symbolic_execute(&paths->run, &path->state, &pop);
	}
	return had_frame_at_calls(arch, path) &&
	       symbolic_row_at_start(&paths->run, &path->state, path->state.registers[via], row);
}

static void look_ahead(const struct code *code, const struct code_site *site, unsigned max_steps,
		       struct answer *best)
{
	struct paths paths = paths_for(code, site, max_steps);
	struct instruction last;
	struct unwind_row row;
	struct path path;
	enum path_end end;

	best->confidence = NO_ANSWER;
	paths_start(&paths, site->pc, site->is_thumb, site->follows_call);
	while (best->confidence < IF_CALLS_RETURN &&
	       (end = paths_next(&paths, &path, &last)) != PATH_NONE_LEFT) {
		enum confidence confidence = path.cost ? IF_CALLS_RETURN : SURE;

		if (end != PATH_AT_RETURN && end != PATH_AT_INDIRECT_JUMP)
			continue;
		if (end == PATH_AT_INDIRECT_JUMP && !path.has_released_stack)
			confidence = path.cost ? NO_ANSWER : IF_TAIL_CALL;
		if (confidence > best->confidence && leave_function(&paths, &path, &last, &row))
			*best = (struct answer){ confidence, row };
	}
	paths_free(&paths);
}

static bool is_at_site(const struct code_site *site, enum path_end end, const struct path *path)
{
	return end == (site->follows_call ? PATH_AT_CALL : PATH_AT_GOAL) &&
	       path->address == site->pc;
}

/* True if a path leads from start to the site, even if the frame there is beyond telling. */
static bool look_from(const struct code *code, const struct code_site *site, uint64_t start,
		      struct answer *best)
{
	struct paths paths = paths_for(code, site, MAX_STEPS);
	bool is_reached = false, has_switch = false;
	struct instruction last;
	struct unwind_row row;
	struct path path;
	enum path_end end;

	best->confidence = NO_ANSWER;
	paths.goal = site->follows_call ? 0 : site->pc;
	paths_start(&paths, start, site->is_thumb, false);
	while (!is_reached && (end = paths_next(&paths, &path, &last)) != PATH_NONE_LEFT) {
		/* Cases and landing pads, which no path shows, have the frame of the body. */
		bool is_switch = end == PATH_AT_SWITCH ||
				 (end == PATH_AT_INDIRECT_JUMP && !path.has_released_stack);
		bool is_body =
			!has_switch && (is_switch || (end == PATH_AT_CALL && !best->confidence));

		is_reached = is_at_site(site, end, &path);
		if (is_reached)
			best->confidence = NO_ANSWER;
		else if (!is_body || path.address <= start ||
			 path.address > MAX(site->pc, site->function_end))
			continue;
		if (end == PATH_AT_CALL || site->follows_call)
			symbolic_call(code->arch, &path.state);
		if (!symbolic_row_at_end(&paths.run, &path.state, &row))
			continue;
		*best = (struct answer){ !is_reached ? IF_SAME_FRAME
					 : path.cost ? IF_CALLS_RETURN
						     : SURE,
					 row };
		has_switch = is_switch;
	}
	paths_free(&paths);
	return is_reached;
}

/* Whether an instruction takes stack space or, on ppc64, fetches the return address. */
static bool opens_frame(const struct code *code, uint64_t address, bool is_thumb)
{
	const struct arch *arch = code->arch;
	struct instruction in;

	code_decode(code, address, (struct decoder_mode){ .is_thumb = is_thumb }, &in);
	for (const struct operation *op = in.operations; op < in.operations + in.operation_count;
	     op++) {
		if (op->kind == OPERATION_ADD && op->target == arch->sp && op->source == arch->sp &&
		    op->value < 0)
			return in.flow != FLOW_STOP;
		if (op->source == REGISTER_SPECIAL_LINK ||
		    (arch->cfa_bias && op->kind == OPERATION_STORE && op->target == arch->link))
			return true;
	}
	return false;
}

/* Moves a start back over the earlier parts of its prologue, such as pushes of variadic arguments.
 */
static void widen_prologue(const struct code *code, const struct code_site *site, uint64_t start,
			   struct answer *best)
{
	uint8_t step = code->arch->code.alignment;
	struct answer wider;

	for (uint64_t at = start - step; start - at <= MAX_PROLOGUE_GAP; at -= step) {
		struct code_site inner = { .pc = start, .is_thumb = site->is_thumb };

		if (!opens_frame(code, at, site->is_thumb))
			continue;
		if (!look_from(code, &inner, at, &wider) || wider.confidence != SURE)
			continue;
		look_from(code, site, at, &wider);
		if (wider.confidence >= best->confidence)
			*best = wider;
	}
}

static void end_stack(const struct arch *arch, struct answer *answer)
{
	*answer = (struct answer){ SURE,
				   { .cfa.base = arch->sp,
				     .return_register = arch_return_register(arch),
				     .is_guess = true } };
	answer->row.registers[answer->row.return_register].kind = PLACE_UNDEFINED;
}

/* Tries the prologues before the site, nearest first. Pushes cannot be found backwards on x86. */
static void look_from_guessed_start(const struct code *code, const struct code_site *site,
				    struct answer *best)
{
	const struct arch *arch = code->arch;
	unsigned candidates = 0;
	struct answer answer;

	best->confidence = NO_ANSWER;
	for (uint64_t at = site->pc; site->pc - at <= MAX_START_DISTANCE && at >= code->address &&
				     candidates < MAX_START_CANDIDATES;
	     at -= arch->code.alignment) {
		if (at == site->entry_point && at && (at < site->pc || !site->follows_call)) {
			if (look_from(code, site, at, &answer))
				end_stack(arch, best);
			return;
		}
		if (arch->link == REGISTER_NONE || (at == site->pc && site->follows_call) ||
		    !opens_frame(code, at, site->is_thumb))
			continue;
		candidates++;
		look_from(code, site, at, &answer);
		/* Intact here may only mean that the true prologue, further back, has saved it. */
		if (answer.confidence >= IF_CALLS_RETURN &&
		    answer.row.registers[arch->link].kind != PLACE_SAME) {
			*best = answer;
			widen_prologue(code, site, at, best);
			return;
		}
		if (answer.confidence > best->confidence &&
		    (answer.confidence > IF_SAME_FRAME || (site->follows_call && candidates == 1)))
			*best = answer;
	}
}

/* A new thread calls its function through a pointer, and exits with the result. */
static bool is_thread_entry(const struct code *code, const struct code_site *site)
{
	const struct arch_code *traits = &code->arch->code;
	struct symbolic_run run = { .code = code };
	struct symbolic_state state;
	struct instruction in;
	struct value number;

	if (!site->follows_call || !code_call_before(code, site->pc, site->is_thumb, &in) ||
	    in.flow != FLOW_INDIRECT_CALL)
		return false;
	symbolic_start(&state);
	for (unsigned i = 0; i < MAX_STEPS_TO_EXIT && (!i || in.flow == FLOW_NEXT); i++) {
		code_decode(code, in.address + in.size, in.mode, &in);
		symbolic_execute(&run, &state, &in);
	}
	vector_free(&run.loads);
	number = state.registers[traits->system_call_register];
	return in.flow == FLOW_SYSTEM_CALL && number.symbol == SYMBOL_ZERO &&
	       number.offset == traits->exit_call;
}

static bool is_based_on_sp(const struct arch *arch, const struct answer *answer)
{
	return answer->row.cfa.kind == CFA_REGISTER && answer->row.cfa.base == arch->sp;
}

/* One may count from sp and the other from the frame pointer, and still tell of the same frame. */
static bool is_confirmed(const struct arch *arch, const struct answer *ahead,
			 const struct answer *behind)
{
	const struct place *a = &ahead->row.registers[arch_return_register(arch)];
	const struct place *b = &behind->row.registers[arch_return_register(arch)];

	return ahead->confidence == IF_CALLS_RETURN && !is_based_on_sp(arch, behind) &&
	       arch->link != REGISTER_NONE && a->kind == b->kind && a->offset == b->offset;
}

static void analyse(const struct code *code, const struct code_site *site, struct answer *best)
{
	struct answer other = { NO_ANSWER };

	if (is_thread_entry(code, site) ||
	    (site->entry_point && site->function_start == site->entry_point &&
	     site->function_end)) {
		end_stack(code->arch, best);
		return;
	}
	look_ahead(code, site, MAX_STEPS, best);
	if (best->confidence == SURE ||
	    (best->confidence == IF_CALLS_RETURN && !is_based_on_sp(code->arch, best)))
		return;
	if (site->function_start)
		look_from(code, site, site->function_start, &other);
	if (!other.confidence && best->confidence < IF_CALLS_RETURN)
		look_from_guessed_start(code, site, &other);
	if (other.confidence >= best->confidence && !is_confirmed(code->arch, best, &other))
		*best = other;
}

bool analysis_row(const struct code *code, const struct code_site *site, struct unwind_row *row)
{
	struct answer answer;

	analyse(code, site, &answer);
	if (answer.confidence)
		*row = answer.row;
	return answer.confidence != NO_ANSWER;
}

bool analysis_epilogue_row(const struct code *code, const struct code_site *site,
			   struct unwind_row *row)
{
	struct answer answer;

	look_ahead(code, site, MAX_EPILOGUE_STEPS, &answer);
	if (answer.confidence == SURE)
		*row = answer.row;
	return answer.confidence == SURE;
}
