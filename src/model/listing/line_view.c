#include "model/listing/line_view.h"

static struct costed_line line_of(const struct listed_instruction *instruction)
{
	const struct source_frame *frame = instruction->frames;

	if (!instruction->frame_count || !frame->file || !frame->line)
		return (struct costed_line){ 0 };
	return (struct costed_line){ .file = frame->file, .number = frame->line };
}

/* Instructions without a line come last. */
static int compare_lines(const void *left, const void *right)
{
	const struct costed_line *a = left, *b = right;
	int order = a->file && b->file ? strcmp(a->file, b->file) : COMPARE(!a->file, !b->file);

	return order ? order : COMPARE(a->number, b->number);
}

size_t line_view_find(const struct line_view *view, const struct listed_instruction *instruction)
{
	struct costed_line key = line_of(instruction);
	const struct costed_line *line =
		bsearch(&key, view->lines.items, view->lines.count, sizeof(key), compare_lines);

	return line ? (size_t)(line - view->lines.items) : 0;
}

static void add_line(struct line_view *view, const struct listing *listing, const char *file,
		     uint32_t number, bool has_code)
{
	const struct annotator *annotator = listing->annotator;
	const char *text = file ? source_files_line(annotator_sources(annotator, listing->binary),
						    file, number)
				: NULL;
	size_t size = annotator->event_count * sizeof(struct cost);

	if (text || has_code)
		vector_push(&view->lines, (struct costed_line){ file, number, text, NO_INSTRUCTION,
								arena_alloc(&view->arena, size),
								arena_alloc(&view->arena, size) });
}

static void add_lines(struct line_view *view, const struct listing *listing)
{
	VECTOR(struct costed_line) used = { 0 };
	const struct costed_line *previous = NULL;

	vector_for_each(instruction, &listing->instructions)
		vector_push(&used, line_of(instruction));
	/* The rows of source add the function's declaration, which has no instruction. */
	vector_for_each(row, &listing->rows) {
		if (!row->instruction && !row->depth)
			vector_push(&used, (struct costed_line){ .file = row->source.file,
								 .number = row->source.line });
	}
	vector_sort(&used, compare_lines);
	vector_for_each(line, &used) {
		bool is_near = previous && previous->file && line->file &&
			       string_equals(previous->file, line->file) &&
			       line->number - previous->number <= MAX_GAP_LINES;

		if (previous && compare_lines(previous, line) == 0)
			continue;
		for (uint32_t n = is_near ? previous->number + 1 : line->number; n < line->number;
		     n++)
			add_line(view, listing, line->file, n, false);
		add_line(view, listing, line->file, line->number, true);
		previous = line;
	}
	vector_free(&used);
}

static bool is_in(const struct listing *listing, const struct location *location,
		  const struct sampled_function *sampled)
{
	return location->symbol && &listing->annotator->functions[location->symbol->id] == sampled;
}

/* line_indexes is by instruction. */
static void add_calls(struct line_view *view, const struct listing *listing,
		      const size_t *line_indexes)
{
	const struct profile *profile = listing->annotator->profile;
	const struct sampled_function *sampled =
		annotator_function(listing->annotator, listing->binary, listing->symbol);
	AUTO_FREE size_t *counted_up_to = must_zalloc(view->lines.count, sizeof(size_t));

	annotator_find_calls(listing->annotator);
	for (size_t i = 0; sampled && i < sampled->calling.count; i++) {
		const struct tally *tally = sampled->calling.items[i];
		const struct stack *stack = profile->stacks.items[tally->stack];
		struct cost cost = { tally->samples, tally->period };

		if (!is_in(listing, &profile->locations.items[tally->leaf], sampled))
			cost_add(&view->totals[tally->event], cost);
		for (uint32_t depth = 1; depth < stack->depth; depth++) {
			const struct location *at =
				&profile->locations.items[stack->locations[depth]];
			size_t index;

			if (!is_in(listing, at, sampled))
				continue;
			index = listing_find(listing, at->address);
			if (index == NO_INSTRUCTION || counted_up_to[line_indexes[index]] > i)
				continue;
			counted_up_to[line_indexes[index]] = i + 1;
			cost_add(&view->lines.items[line_indexes[index]].calls[tally->event], cost);
		}
	}
}

static bool has_stacks(const struct profile *profile)
{
	vector_for_each(stack, &profile->stacks) {
		if ((*stack)->depth > 1)
			return !profile->holds_branches && !profile->holds_history;
	}
	return false;
}

bool line_view_build(const struct listing *listing, struct line_view *out, struct error *err)
{
	AUTO_FREE size_t *line_indexes = must_zalloc(listing->instructions.count, sizeof(size_t));

	*out = (struct line_view){ .has_stacks = has_stacks(listing->annotator->profile) };
	out->totals = arena_copy(&out->arena, listing->totals,
				 listing->annotator->event_count * sizeof(struct cost));
	add_lines(out, listing);
	if (!out->lines.count || !out->lines.items[0].file)
		return error_set(err, ERROR_NO_DATA,
				 "%s has no line numbers; build it with -g, or put its debug file "
				 "under --symfs",
				 listing->binary->identity.path);
	for (size_t i = 0; i < listing->instructions.count; i++) {
		const struct listed_instruction *instruction = &listing->instructions.items[i];
		struct costed_line *line;

		line_indexes[i] = line_view_find(out, instruction);
		line = &out->lines.items[line_indexes[i]];
		line->first_instruction = MIN(line->first_instruction, i);
		for (size_t event = 0; event < listing->annotator->event_count; event++)
			cost_add(&line->own[event], instruction->costs[event]);
	}
	if (out->has_stacks)
		add_calls(out, listing, line_indexes);
	return true;
}

struct listing line_view_whole(const struct line_view *view, const struct listing *listing)
{
	struct listing whole = *listing;

	whole.totals = view->totals;
	return whole;
}

void line_view_free(struct line_view *view)
{
	vector_free(&view->lines);
	arena_free(&view->arena);
}
