#include "unwind/rows/paths.h"

#define DOUBTFUL_CALL_COST 8
#define MAX_STEPS_TO_POP 4

static uint64_t key_of(uint64_t address, uint8_t predicate)
{
	return address << 8 | predicate;
}

static bool see(struct paths *paths, uint64_t key)
{
	if (table_get(&paths->seen, key))
		return false;
	table_put(&paths->seen, key, paths);
	return true;
}

static struct path *postpone(struct paths *paths, const struct path *path, unsigned extra_cost)
{
	unsigned cost = MIN(path->cost + extra_cost, PATH_COST_LEVELS - 1);

	vector_push(&paths->waiting[cost], *path);
	vector_last(&paths->waiting[cost])->cost = cost;
	return vector_last(&paths->waiting[cost]);
}

static bool resume(struct paths *paths, struct path *path)
{
	for (size_t cost = 0; cost < PATH_COST_LEVELS; cost++) {
		while (paths->waiting[cost].count) {
			const struct path *next =
				&paths->waiting[cost].items[--paths->waiting[cost].count];

			if (see(paths, key_of(next->address, next->predicate))) {
				*path = *next;
				return true;
			}
		}
	}
	return false;
}

static bool may_run_into(const struct paths *paths, uint64_t address)
{
	return address != paths->barriers[0] && address != paths->barriers[1];
}

static bool releases_stack(const struct arch *arch, const struct instruction *in)
{
	for (size_t i = 0; i < in->operation_count; i++) {
		const struct operation *op = &in->operations[i];

		if (op->kind != OPERATION_STORE && op->target == arch->sp)
			return op->source != arch->sp || op->value > 0;
	}
	return false;
}

/* The signs: padding follows the call, or on x86 nothing takes its arguments off the stack. */
static bool seems_not_to_return(const struct code *code, const struct path *call)
{
	struct instruction next;

	code_decode(code, call->address, call->mode, &next);
	if (next.flow == FLOW_PADDING || !call->has_pushed || code->arch->link != REGISTER_NONE)
		return next.flow == FLOW_PADDING;
	for (unsigned i = 0; i < MAX_STEPS_TO_POP && next.flow == FLOW_NEXT; i++) {
		if (releases_stack(code->arch, &next))
			return false;
		code_decode(code, next.address + next.size, next.mode, &next);
	}
	return true;
}

static void continue_after_call(struct paths *paths, const struct path *call)
{
	const struct arch *arch = paths->run.code->arch;
	struct value sp = call->state.registers[arch->sp];
	struct path *path = postpone(
		paths, call, seems_not_to_return(paths->run.code, call) ? DOUBTFUL_CALL_COST : 1);

	path->has_pushed = false;
	symbolic_call(arch, &path->state);
	path->follows_call = true;
	path->has_released_stack = false;
	if (sp.symbol != path->sp_at_call.symbol || sp.offset > path->sp_at_call.offset)
		path->sp_at_call = sp;
}

void paths_start(struct paths *paths, uint64_t address, bool is_thumb, bool follows_call)
{
	struct path path = { .address = address,
			     .mode.is_thumb = is_thumb,
			     .sp_at_call.symbol = SYMBOL_UNKNOWN };

	symbolic_start(&path.state);
	if (!follows_call)
		postpone(paths, &path, 0);
	else if (may_run_into(paths, address))
		continue_after_call(paths, &path);
}

/* Splits the path at a conditional instruction. False if this path skips it. */
static bool meets_predicate(struct paths *paths, struct path *path, const struct instruction *in)
{
	if (in->predicate && (in->predicate ^ path->predicate) > 1)
		postpone(paths, path, 0)->predicate = in->predicate ^ 1;
	else if (in->predicate && in->predicate != path->predicate)
		return false;
	path->predicate = in->predicate == PREDICATE_UNRELATED ? 0 : in->predicate;
	return true;
}

static void execute(struct paths *paths, struct path *path, struct instruction *in)
{
	const struct code *code = paths->run.code;
	struct value before = path->state.registers[code->arch->sp], after, via;

	code_inline_pc_thunk(code, in);
	symbolic_execute(&paths->run, &path->state, in);
	after = path->state.registers[code->arch->sp];
	if (before.symbol != after.symbol || before.offset != after.offset)
		path->has_released_stack =
			before.symbol != after.symbol || before.offset < after.offset;
	path->has_pushed |= before.symbol == after.symbol && before.offset > after.offset;
	via = path->state.registers[in->via];
	if (in->flow == FLOW_INDIRECT_JUMP && via.symbol == SYMBOL_CODE) {
		in->flow = FLOW_JUMP;
		in->destination += code->address + (uint64_t)via.offset;
	} else if (in->flow == FLOW_INDIRECT_JUMP && via.symbol == SYMBOL_COMPUTED) {
		in->flow = FLOW_SWITCH;
	}
}

/* Takes the path past one instruction, which becomes a plain one if the path skips it. */
static void step(struct paths *paths, struct path *path, struct instruction *in)
{
	code_decode(paths->run.code, path->address, path->mode, in);
	/* Literals often follow a call that does not return, and may look like anything. */
	if (path->follows_call && path->address % sizeof(uint32_t) == 0 &&
	    code_is_literal(paths->run.code, path->address, path->mode.is_thumb)) {
		in->flow = FLOW_STOP;
		return;
	}
	if (meets_predicate(paths, path, in)) {
		execute(paths, path, in);
	} else {
		in->flow = FLOW_NEXT;
		if (in->predicate == PREDICATE_UNRELATED)
			path->predicate = 0;
	}
	path->address += in->size;
	path->mode = in->mode;
	path->follows_call &= in->flow == FLOW_PADDING;
	if (in->may_fall_through && in->flow != FLOW_NEXT && in->flow != FLOW_PADDING) {
		path->has_released_stack &= in->flow != FLOW_JUMP;
		path->has_pushed = false;
		postpone(paths, path, 0);
	}
}

/* PATH_NONE_LEFT if this one path comes to nothing. */
static enum path_end follow(struct paths *paths, struct path *path, struct instruction *in)
{
	for (; paths->steps_left; paths->steps_left--) {
		if (path->address == paths->goal)
			return PATH_AT_GOAL;
		step(paths, path, in);
		switch (in->flow) {
		case FLOW_CALL:
		case FLOW_INDIRECT_CALL:
			if (may_run_into(paths, path->address))
				continue_after_call(paths, path);
			return PATH_AT_CALL;
		case FLOW_JUMP:
			path->address = in->destination;
			path->predicate = path->mode.if_then = 0;
			if (!see(paths, key_of(path->address, 0)))
				return PATH_NONE_LEFT;
			break;
		case FLOW_INDIRECT_JUMP:
			return PATH_AT_INDIRECT_JUMP;
		case FLOW_SWITCH:
			return PATH_AT_SWITCH;
		case FLOW_RETURN:
			return PATH_AT_RETURN;
		case FLOW_STOP:
			return PATH_NONE_LEFT;
		default:
			if (!may_run_into(paths, path->address) &&
			    (path->follows_call || in->flow == FLOW_PADDING))
				return PATH_NONE_LEFT;
		}
	}
	return PATH_NONE_LEFT;
}

enum path_end paths_next(struct paths *paths, struct path *path, struct instruction *last)
{
	enum path_end end = PATH_NONE_LEFT;

	while (end == PATH_NONE_LEFT && paths->steps_left && resume(paths, path)) {
		end = follow(paths, path, last);
		paths->steps_left -= paths->steps_left > 0;
	}
	return end;
}

void paths_free(struct paths *paths)
{
	for (size_t cost = 0; cost < PATH_COST_LEVELS; cost++)
		vector_free(&paths->waiting[cost]);
	table_free(&paths->seen);
	vector_free(&paths->run.loads);
}
