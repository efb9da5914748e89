#include "model/listing/listing.h"

#include "base/sort.h"

/* How far above its opening brace a function's declaration may start. */
#define MAX_HEAD_LINES 4

void listing_free(struct listing *listing)
{
	if (!listing)
		return;
	vector_free(&listing->instructions);
	vector_free(&listing->rows);
	arena_free(&listing->arena);
	free(listing);
}

size_t listing_find(const struct listing *listing, uint64_t address)
{
	size_t count = count_at_or_below(listing->instructions.items, listing->instructions.count,
					 sizeof(struct listed_instruction), address);

	return count && address < listing->symbol->end ? count - 1 : NO_INSTRUCTION;
}

enum instruction_arrow instruction_arrow(const struct listed_instruction *instruction)
{
	if (instruction->kind == INSTRUCTION_OTHER)
		return ARROW_NONE;
	if (instruction->kind == INSTRUCTION_RETURN)
		return ARROW_BACK;
	if (instruction->kind == INSTRUCTION_CALL || instruction->target_index == NO_INSTRUCTION)
		return ARROW_OUT;
	return instruction->target > instruction->address ? ARROW_DOWN : ARROW_UP;
}

double listing_percent(const struct listing *listing, struct percent_type type, size_t event,
		       struct cost cost)
{
	struct cost whole = (type.is_global ? listing->annotator->totals : listing->totals)[event];
	uint64_t part = type.counts_samples ? cost.samples : cost.period;
	uint64_t all = type.counts_samples ? whole.samples : whole.period;

	return all ? 100.0 * (double)part / (double)all : 0;
}

void listing_add_costs(struct listing *listing)
{
	const struct annotator *annotator = listing->annotator;
	const struct sampled_function *sampled =
		annotator_function(annotator, listing->binary, listing->symbol);
	size_t size = annotator->event_count * sizeof(struct cost);

	listing->totals = arena_alloc(&listing->arena, size);
	vector_for_each(instruction, &listing->instructions)
		instruction->costs = arena_alloc(&listing->arena, size);
	for (size_t i = 0; sampled && i < sampled->own.count; i++) {
		const struct tally *tally = sampled->own.items[i];
		struct cost cost = { tally->samples, tally->period };
		size_t index = listing_find(
			listing, annotator->profile->locations.items[tally->leaf].address);

		if (index != NO_INSTRUCTION) {
			cost_add(&listing->instructions.items[index].costs[tally->event], cost);
			cost_add(&listing->totals[tally->event], cost);
		}
	}
}

static void find_frames(struct listing *listing, struct listed_instruction *instruction)
{
	struct source_chain chain;
	struct source_frame *frames;
	size_t count;

	binary_source_chain(listing->binary, instruction->address, &chain);
	if (!chain.count)
		return;
	count = listing->annotator->options.hides_inlined ? 1 : chain.count;
	frames = arena_alloc(&listing->arena, count * sizeof(*frames));
	for (size_t i = 0; i < count; i++) {
		frames[i] = chain.frames[chain.count - 1 - i];
		if (!i)
			frames[i].function = listing->name;
		else if (frames[i].function)
			frames[i].function =
				binary_display_name(listing->binary, frames[i].function);
	}
	instruction->frames = frames;
	instruction->frame_count = (uint32_t)count;
}

static bool is_same_text(const char *a, const char *b)
{
	return a == b || (a && b && string_equals(a, b));
}

static bool is_same_line(const struct source_frame *a, const struct source_frame *b)
{
	return a->line == b->line && is_same_text(a->file, b->file) &&
	       is_same_text(a->function, b->function);
}

static const char *source_text(const struct listing *listing, const char *file, uint32_t line)
{
	return source_files_line(annotator_sources(listing->annotator, listing->binary), file,
				 line);
}

static void add_source_row(struct listing *listing, struct source_frame source, uint32_t depth)
{
	if (source.file && source.line)
		vector_push(&listing->rows,
			    (struct listing_row){ NULL, source,
						  source_text(listing, source.file, source.line),
						  depth });
}

/* A function's first instruction belongs to its opening brace, which says little alone. */
static void add_declaration(struct listing *listing, struct source_frame brace)
{
	const char *text = brace.file ? source_text(listing, brace.file, brace.line) : NULL;
	struct source_frame head = brace;

	if (!text || text[0] != '{')
		return;
	do {
		text = source_text(listing, head.file, --head.line);
	} while (text && text[0] == ' ' && brace.line - head.line < MAX_HEAD_LINES);
	for (; text && head.line < brace.line; head.line++)
		add_source_row(listing, head, 0);
}

static void add_changed_lines(struct listing *listing, const struct listed_instruction *previous,
			      const struct listed_instruction *next)
{
	uint32_t same = 0;

	if (!previous)
		add_declaration(listing, next->frames[0]);
	while (previous && same < MIN(previous->frame_count, next->frame_count) &&
	       is_same_line(&previous->frames[same], &next->frames[same]))
		same++;
	/* Back from inlined code, the calling line is shown again. */
	if (previous && same == next->frame_count && same < previous->frame_count)
		same--;
	for (; same < next->frame_count; same++)
		add_source_row(listing, next->frames[same], same);
}

void listing_add_rows(struct listing *listing)
{
	const struct listed_instruction *previous = NULL;

	vector_for_each(instruction, &listing->instructions) {
		if (!listing->annotator->options.skips_lines)
			find_frames(listing, instruction);
		if (instruction->frame_count) {
			add_changed_lines(listing, previous, instruction);
			previous = instruction;
		}
		vector_push(&listing->rows, (struct listing_row){ .instruction = instruction });
	}
}
