#include "unwind/witness.h"

#include "arch/decoders/decoding.h"
#include "unwind/rows/paths.h"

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

/* A tail call leaves the caller's registers as they were. A computed goto seldom does. */
static bool keeps_registers(const struct unwind_row *row)
{
	for (unsigned i = 0; i < REGISTER_COUNT; i++) {
		if (row->registers[i].kind == PLACE_UNDEFINED)
			return false;
	}
	return true;
}

void witness_ahead(const struct code *code, const struct code_site *site, unsigned max_steps,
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
		if (confidence > best->confidence && leave_function(&paths, &path, &last, &row) &&
		    (confidence != IF_TAIL_CALL || keeps_registers(&row)))
			*best = (struct answer){ confidence, row };
	}
	paths_free(&paths);
}

static bool is_at_site(const struct code_site *site, enum path_end end, const struct path *path)
{
	return end == (site->follows_call ? PATH_AT_CALL : PATH_AT_GOAL) &&
	       path->address == site->pc;
}

bool witness_from(const struct code *code, const struct code_site *site, uint64_t start,
		  unsigned max_steps, struct answer *best)
{
	struct paths paths = paths_for(code, site, max_steps);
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
		*best = (struct answer){ !is_reached ? (is_switch ? IF_CASE : IF_SAME_FRAME)
					 : path.cost ? IF_CALLS_RETURN
						     : SURE,
					 row };
		has_switch = is_switch;
	}
	paths_free(&paths);
	return is_reached;
}

void answer_outermost(const struct arch *arch, struct answer *answer)
{
	uint8_t link = arch_return_register(arch);

	*answer = (struct answer){ SURE, { .cfa.base = arch->sp, .return_register = link } };
	answer->row.registers[link].kind = PLACE_UNDEFINED;
}
