/*
 * Takes ART's own frames out of stacks, by simpleperf's rule: those of libart and the JNI
 * trampolines go if they lead to or from a method that is interpreted or JIT-compiled.
 */
#include "locate/java/method_name.h"
#include "pipeline/stages/stage.h"
#include "unwind/frame_name.h"

enum art_role {
	ROLE_UNKNOWN,
	ROLE_OTHER,
	ROLE_METHOD,
	ROLE_RUNTIME,
	ROLE_TRAMPOLINE,
};

struct art_roles {
	VECTOR(uint8_t) by_frame;
	char own_cache_line[CACHE_LINE];
};

struct art_hiding {
	unsigned threads;
	bool passes_stacks_on;
	struct art_roles *by_worker;
};

/* NULL if it has none. */
static const char *stored_name(const struct frame *frame)
{
	struct frame_name name;

	frame_name_find_mangled(frame, NAME_SYMBOL, &name);
	return name.chain.frames[0].function;
}

static enum art_role find_role(const struct frame *frame)
{
	const struct binary *binary = frame->binary;
	bool is_runtime = string_equals(binary->name, "libart.so") ||
			  string_equals(binary->name, "libartd.so");

	if (binary->identity.java_code == EXECUTION_INTERPRETED ||
	    binary->identity.java_code == EXECUTION_JIT)
		return ROLE_METHOD;
	if ((is_runtime || binary->identity.java_code == EXECUTION_AOT) &&
	    string_ends_with(stored_name(frame) ?: "", "jni_trampoline"))
		return ROLE_TRAMPOLINE;
	return is_runtime ? ROLE_RUNTIME : ROLE_OTHER;
}

/* A place outside the stack has ROLE_OTHER. */
static enum art_role role_at(struct art_roles *roles, const struct batch *batch,
			     const struct entry *entry, size_t place)
{
	const struct frame *frame;

	if (place >= entry->depth)
		return ROLE_OTHER;
	frame = batch_stack(batch, entry)[place].frame;
	while (roles->by_frame.count <= frame->id)
		vector_push(&roles->by_frame, ROLE_UNKNOWN);
	if (roles->by_frame.items[frame->id] == ROLE_UNKNOWN)
		roles->by_frame.items[frame->id] = find_role(frame);
	return roles->by_frame.items[frame->id];
}

/* ART enters a method's compiled code from the interpreter, which is no recursion. */
static bool enters_own_code(const struct frame *caller, const struct frame *callee)
{
	const char *caller_name, *callee_name;

	if (caller->binary->identity.java_code != EXECUTION_INTERPRETED ||
	    callee->binary->identity.java_code != EXECUTION_JIT)
		return false;
	caller_name = stored_name(caller);
	callee_name = stored_name(callee);
	return caller_name && callee_name && method_names_match(caller_name, callee_name);
}

/* The new stack is appended, since entries may share one. */
static void hide_in_stack(struct art_roles *roles, struct batch *batch, struct entry *entry)
{
	size_t first = batch->steps.all.count, end_of_runtime = 0;
	const struct frame *callee = NULL;
	bool touches_method = false;

	for (size_t i = 0; i < entry->depth; i++) {
		struct step step = batch_stack(batch, entry)[i];
		bool is_runtime = role_at(roles, batch, entry, i) >= ROLE_RUNTIME;

		if (is_runtime && i >= end_of_runtime) {
			for (end_of_runtime = i;
			     role_at(roles, batch, entry, end_of_runtime) >= ROLE_RUNTIME;)
				end_of_runtime++;
			touches_method =
				role_at(roles, batch, entry, end_of_runtime) == ROLE_METHOD ||
				(i && role_at(roles, batch, entry, i - 1) == ROLE_METHOD);
		}
		/* What a trampoline calls is a native method, even if libart has its code. */
		if (is_runtime && touches_method &&
		    role_at(roles, batch, entry, i + 1) != ROLE_TRAMPOLINE)
			continue;
		if (!callee || !enters_own_code(step.frame, callee))
			vector_push(&batch->steps.all, step);
		callee = step.frame;
	}
	if (batch_stack(batch, entry)->frame == entry->leaf.frame)
		entry->leaf = batch->steps.all.items[first];
	entry->first_step = first;
	entry->depth = batch->steps.all.count - first;
}

static void hide_in_batch(void *context, struct batch *batch, unsigned worker)
{
	const struct art_hiding *hiding = context;

	vector_for_each(entry, &batch->entries) {
		if (entry->record.kind != RECORD_SAMPLE || !entry->depth)
			continue;
		hide_in_stack(&hiding->by_worker[worker], batch, entry);
		if (!hiding->passes_stacks_on)
			entry->depth = 0;
	}
}

static void finish_hiding(void *context)
{
	struct art_hiding *hiding = context;

	for (unsigned i = 0; i < hiding->threads; i++)
		vector_free(&hiding->by_worker[i].by_frame);
	free(hiding->by_worker);
	free(hiding);
}

bool art_frames_start(struct session *session, struct demand *demand, struct stage *out)
{
	unsigned threads = session->options.threads;
	struct art_hiding *hiding;

	/* No other recorder tells which frames are methods. */
	if (!session->options.hides_art_frames || !session->info->is_simpleperf)
		return false;
	hiding = NEW(struct art_hiding);
	*hiding = (struct art_hiding){ threads, demand->stacks,
				       must_zalloc(threads, sizeof(struct art_roles)) };
	demand->stacks = true;
	*out = (struct stage){ .accepts_sums = true,
			       .context = hiding,
			       .run = hide_in_batch,
			       .finish = finish_hiding };
	return true;
}
