/* From an address to its inline chain, as `reperf addr2line` finds it. */
#include "api/call.h"
#include "api/frame.h"
#include "api/input.h"
#include "cli/options/lookup.h"
#include "text/address_lines.h"

struct reperf_binary {
	struct reperf_input *input;
	struct arguments args; /* The lookup borrows from these. */
	struct lookup lookup;
	struct notes notes; /* Files are read on demand, so any question may add one. */
	struct binary_set *set;
	struct binary *file;
};

static bool open_binary(struct call *call, struct reperf_binary *binary)
{
	struct lookup_options options;

	if (!lookup_read_options(&binary->lookup, &call->args, NULL, &options, &call->error))
		return false;
	options.store = call->embedding.store;
	binary->set = binary_set_new(&options, NULL, &binary->notes);
	binary->args = call->args;
	call->args = (struct arguments){ 0 };
	return binary_set_open(binary->set, binary->input->names[0], &binary->file, &call->error);
}

enum reperf_code reperf_binary_open(struct reperf_job *job, struct reperf_store *store,
				    const char *path, const char *const *options,
				    struct reperf_binary **out)
{
	struct reperf_binary *binary = NEW(struct reperf_binary);
	enum reperf_code code;
	struct call call;

	binary->input = input_new(store, (const char *[]){ path, NULL }, options);
	code = call_finish(&call, call_start(&call, job, &reading_command, binary->input) &&
					  open_binary(&call, binary));
	*out = code ? NULL : binary;
	if (code)
		reperf_binary_free(binary);
	return code;
}

void reperf_binary_free(struct reperf_binary *binary)
{
	if (!binary)
		return;
	binary_set_free(binary->set);
	notes_free(&binary->notes);
	lookup_free(&binary->lookup);
	arguments_free(&binary->args);
	reperf_input_free(binary->input);
	free(binary);
}

static const char *copy_to_arena(void *arena, const char *text)
{
	return printable_copy(arena, text);
}

enum reperf_code
reperf_binary_frames(struct reperf_job *job, struct reperf_binary *binary, uint64_t address,
		     void (*visit)(void *context, const struct reperf_frame *frame), void *context)
{
	const struct frame_copy *named;
	struct source_chain chain;
	struct arena arena = { 0 };
	struct error err;

	if (job->is_cancelled)
		return job_finish(job, false, NULL, &err);
	binary_source_chain(binary->file, address, &chain);
	address_chain_complete(binary->file, address, &chain);
	for (size_t i = 0; i < chain.count; i++) {
		const char **name = &chain.frames[i].function;

		*name = *name ? binary_display_name(binary->file, *name) : NULL;
	}
	named = frame_copy_make(&arena, binary->file, address, &chain, copy_to_arena, &arena);
	for (uint32_t i = 0; i < named->count; i++)
		visit(context, &named->frames[i]);
	arena_free(&arena);
	return job_finish(job, outside_tool_check(&binary->set->outside_tool, &err), &binary->notes,
			  &err);
}
