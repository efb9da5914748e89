#include "archive/survey.h"

#include "pipeline/pipeline.h"
#include "unwind/frame_name.h"

/* A symbol's size is the file's claim. No real function is this large. */
#define LARGEST_FUNCTION ((uint64_t)16 << 20)

struct surveyor {
	struct survey *survey;
	bool lists_sources;
	struct table frames, symbols; /* Those seen. */
};

static bool is_new(struct table *seen, const void *pointer)
{
	if (table_get(seen, (uintptr_t)pointer))
		return false;
	table_put(seen, (uintptr_t)pointer, (void *)pointer);
	return true;
}

static void list_sources(struct survey *survey, const struct source_chain *chain)
{
	for (size_t i = 0; i < chain->count; i++) {
		const char *file = chain->frames[i].file;

		if (file && !string_set_has(&survey->strings, file))
			vector_push(&survey->sources, string_set_add(&survey->strings, file));
	}
}

static void visit_frame(struct surveyor *surveyor, const struct frame *frame)
{
	struct frame_name name;

	if (!is_new(&surveyor->frames, frame))
		return;
	frame_name_find(frame, NAME_INLINES, &name);
	if (!surveyor->lists_sources)
		return;
	list_sources(surveyor->survey, &name.chain);
	if (!name.symbol || !name.chain.frames[0].file || !is_new(&surveyor->symbols, name.symbol))
		return;
	/* annotate shows the lines of the instructions without samples too. */
	for (uint64_t i = 0; i < MIN(name.symbol->end - name.symbol->start, LARGEST_FUNCTION);
	     i++) {
		binary_source_chain(frame->binary, name.symbol->start + i, &name.chain);
		list_sources(surveyor->survey, &name.chain);
	}
}

static bool visit_batch(void *surveyor, struct batch *batch)
{
	vector_for_each(entry, &batch->entries)
		visit_frame(surveyor, entry->leaf.frame);
	vector_for_each(step, &batch->steps.all)
		visit_frame(surveyor, step->frame);
	vector_for_each(step, &batch->branch_steps.all)
		visit_frame(surveyor, step->frame);
	return true;
}

static int compare_strings(const void *a, const void *b)
{
	return strcmp(*(const char *const *)a, *(const char *const *)b);
}

void survey_run(struct session *session, bool lists_sources, struct survey *out)
{
	struct surveyor surveyor = { .survey = out, .lists_sources = lists_sources };
	struct consumer consumer = {
		.demand = { .stacks = true, .branches = true },
		.context = &surveyor,
		.emit = visit_batch,
	};

	*out = (struct survey){ 0 };
	pipeline_run(session, &consumer);
	vector_sort(&out->sources, compare_strings);
	table_free(&surveyor.frames);
	table_free(&surveyor.symbols);
}

void survey_free(struct survey *survey)
{
	vector_free(&survey->sources);
	string_set_free(&survey->strings);
}
