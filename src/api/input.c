#include "api/input.h"

#include "api/call.h"
#include "cli/analysis.h"
#include "inputs/piped_input.h"

static const char *const *copy_words(struct arena *arena, const char *const *words)
{
	size_t count = word_count(words);
	const char **copy = arena_alloc(arena, (count + 1) * sizeof(*copy));

	for (size_t i = 0; i < count; i++)
		copy[i] = arena_strdup(arena, words[i]);
	return copy;
}

struct reperf_input *input_new(struct reperf_store *store, const char *const *names,
			       const char *const *options)
{
	struct reperf_input *input = NEW(struct reperf_input);

	input->references = 1;
	input->store = store;
	if (store)
		store->references++;
	input->names = copy_words(&input->arena, names);
	input->options = copy_words(&input->arena, options);
	return input;
}

struct reperf_input *input_hold(const struct reperf_input *input)
{
	struct reperf_input *held = (struct reperf_input *)input;

	held->references++;
	return held;
}

void reperf_input_free(struct reperf_input *input)
{
	if (!input || --input->references)
		return;
	reperf_store_free(input->store);
	arena_free(&input->arena);
	free(input);
}

static bool check_named(const char *const *names, struct error *err)
{
	return word_count(names) || error_usage(err, "name at least one recording");
}

/* A pipe can be read only once, and unpacking an archive costs as much as reading it. */
static bool is_cheap_to_open(const char *const *names)
{
	struct stat status;

	for (const char *const *name = names; *name; name++) {
		if (string_equals(*name, "-") || inherited_pipe(*name) >= 0 ||
		    (stat(*name, &status) == 0 && S_ISFIFO(status.st_mode)))
			return false;
	}
	return !file_kind_is_compressed(file_kind_at(names[0]));
}

/* A mistake is reported where it is made. What there is to note, each reading will say. */
static bool try_input(struct call *call)
{
	struct analysis analysis;
	size_t bad_count = 0;
	bool ok;

	if (!is_cheap_to_open(call->embedding.names))
		return analysis_check_options(&call->args, &call->error);
	call->embedding.bad_count = &bad_count;
	ok = analysis_open(&analysis, &call->args, NULL, &call->notes, &call->error);
	analysis_close(&analysis, false, &call->error);
	if (ok) {
		notes_free(&call->notes);
		call->notes = (struct notes){ 0 };
	}
	return ok;
}

enum reperf_code reperf_open(struct reperf_job *job, struct reperf_store *store,
			     const char *const *names, const char *const *options,
			     struct reperf_input **out)
{
	struct reperf_input *input = input_new(store, names, options);
	enum reperf_code code;
	struct call call;

	code = call_finish(&call, call_start(&call, job, &reading_command, input) &&
					  check_named(names, &call.error) && try_input(&call));
	*out = code ? NULL : input;
	if (code)
		reperf_input_free(input);
	return code;
}

/* The members of a pack follow one another, and have its path. */
static void visit_files(const struct input_list *list,
			void (*visit)(void *context, const char *path, uint64_t size),
			void *context)
{
	uint64_t size = 0;

	vector_for_each(input, &list->inputs) {
		size += input->size;
		if (input < vector_last(&list->inputs) && input[1].path == input->path)
			continue;
		visit(context, input->path, size);
		size = 0;
	}
}

enum reperf_code reperf_list(struct reperf_job *job, const char *const *names,
			     void (*visit)(void *context, const char *path, uint64_t size),
			     void *context)
{
	struct input_list list = { 0 };
	struct call call;
	bool ok = call_start(&call, job, &reading_command, NULL) &&
		  check_named(names, &call.error) &&
		  input_list_expand(&list, names, word_count(names), &call.notes, &call.error);

	if (ok)
		visit_files(&list, visit, context);
	input_list_free(&list);
	return call_finish(&call, ok);
}
