#include "export/html/sources.h"

#include "model/listing/line_view.h"

/* Debug data does not say where an inlined function's text starts, so some lines above it are
 * shown. */
#define LINES_ABOVE_INLINED 3
#define TAB_WIDTH 4

static uint64_t hash_inlined(const char *name, const struct profile_binary *binary)
{
	return hash_combine(hash_string(name), binary->namesake->id);
}

static bool has_name(const void *label, const void *name)
{
	return string_equals(((const struct label *)label)->name, name);
}

static void index_inlined_labels(struct html_sources *sources)
{
	vector_for_each(item, &sources->page->labels.all) {
		struct label *label = *item;

		if (label->kind == LABEL_INLINED)
			table_insert(&sources->inlined_labels,
				     hash_inlined(label->name, label->function->binary), label);
	}
}

/* depth counts inlined calls. False for an inlined function that no sample has. */
static bool find_line(const struct html_sources *sources, const struct html_function *function,
		      const struct source_frame *frame, uint32_t depth, struct html_line *line)
{
	const struct label *inlined =
		depth && frame->function
			? table_find(&sources->inlined_labels,
				     hash_inlined(frame->function, function->binary), has_name,
				     frame->function)
			: NULL;
	bool has_line = frame->file && frame->line;

	*line = (struct html_line){ inlined ? inlined->id : function->label, function->binary,
				    has_line ? frame->file : NULL, has_line ? frame->line : 0,
				    NULL };
	return !depth || inlined;
}

/* Instructions without a line come last. */
static int compare_lines(const void *left, const void *right)
{
	const struct html_line *a = left, *b = right;

	return COMPARE(a->label, b->label) ?: COMPARE(a->binary->id, b->binary->id)
	       ?: (a->file && b->file ? strcmp(a->file, b->file) : COMPARE(!a->file, !b->file))
	       ?: COMPARE(a->number, b->number);
}

/* The listing's rows of source add the function's declaration, which has no instruction. */
static void add_used_lines(struct html_sources *sources, const struct html_function *function)
{
	struct html_line line;

	vector_for_each(row, &function->listing->rows) {
		const struct listed_instruction *instruction = row->instruction;

		if (!instruction && find_line(sources, function, &row->source, row->depth, &line))
			vector_push(&sources->lines, line);
		if (instruction && (!instruction->frame_count || !instruction->frames->file ||
				    !instruction->frames->line))
			vector_push(&sources->lines,
				    (struct html_line){ .label = function->label,
							.binary = function->binary });
	}
}

/* The first line to show with this one, given the one before it. */
static uint32_t first_shown(const struct html_sources *sources, const struct html_line *previous,
			    const struct html_line *line)
{
	bool is_inlined = sources->page->labels.all.items[line->label]->kind == LABEL_INLINED;

	if (!line->file)
		return line->number;
	if (previous && previous->label == line->label && previous->binary == line->binary &&
	    previous->file && string_equals(previous->file, line->file) &&
	    line->number - previous->number <= MAX_GAP_LINES)
		return previous->number + 1;
	return is_inlined ? line->number - MIN(line->number - 1, LINES_ABOVE_INLINED)
			  : line->number;
}

/* Drops the repeats, and adds the text and the lines that have no code. */
static void complete_lines(struct html_sources *sources, const struct annotator *annotator)
{
	__typeof__(sources->lines) used = sources->lines;
	const struct html_line *previous = NULL;

	sources->lines = (__typeof__(used)){ 0 };
	vector_sort(&used, compare_lines);
	vector_for_each(line, &used) {
		struct source_files *files = annotator_sources(
			annotator, found_binary(annotator->binaries, line->binary));
		struct html_line shown = *line;

		if (previous && compare_lines(previous, line) == 0)
			continue;
		for (uint64_t n = first_shown(sources, previous, line); n <= line->number; n++) {
			shown.number = (uint32_t)n;
			if (line->file && sources->page->job->includes_source)
				shown.text = source_files_line(files, line->file, shown.number);
			if (shown.text || n == line->number)
				vector_push(&sources->lines, shown);
		}
		previous = line;
	}
	vector_free(&used);
}

void html_sources_build(struct html_sources *sources, struct html_page *page,
			const struct html_function *functions, size_t count)
{
	*sources = (struct html_sources){ .page = page };
	prefix_tree_init(&sources->chains);
	index_inlined_labels(sources);
	for (size_t i = 0; i < count; i++)
		add_used_lines(sources, &functions[i]);
	if (count)
		complete_lines(sources, functions[0].listing->annotator);
}

void html_sources_free(struct html_sources *sources)
{
	table_free(&sources->inlined_labels);
	vector_free(&sources->lines);
	prefix_tree_free(&sources->chains);
}

uint32_t html_sources_chain(struct html_sources *sources, const struct html_function *function,
			    const struct listed_instruction *instruction)
{
	const struct source_frame nowhere = { 0 };
	const struct source_frame *frames =
		instruction->frame_count ? instruction->frames : &nowhere;
	uint32_t chain = PREFIX_ROOT;

	for (uint32_t depth = 0; depth < MAX(instruction->frame_count, 1); depth++) {
		struct html_line wanted;
		const struct html_line *line =
			find_line(sources, function, &frames[depth], depth, &wanted)
				? bsearch(&wanted, sources->lines.items, sources->lines.count,
					  sizeof(wanted), compare_lines)
				: NULL;

		if (line)
			chain = prefix_tree_child(&sources->chains, chain,
						  (uint32_t)(line - sources->lines.items));
	}
	return chain;
}

void html_write_code(struct json *json, const char *code)
{
	AUTO_BUFFER struct buffer text = { 0 };

	for (const char *c = code ?: ""; *c; c++) {
		if (*c == '\t')
			buffer_add_repeated(&text, ' ', TAB_WIDTH - text.size % TAB_WIDTH);
		else
			buffer_add_char(&text, *c);
	}
	json_string(json, code ? buffer_string(&text) : NULL);
}

/* A line is [number, text, label, file]; the last two only where a function or a file starts. */
static void write_line(struct json *json, const struct html_line *line,
		       const struct html_line *previous)
{
	json_open(json, '[');
	json_unsigned(json, line->number);
	html_write_code(json, line->text);
	if (!previous || previous->label != line->label || previous->binary != line->binary ||
	    !string_equals(previous->file ?: "", line->file ?: "")) {
		json_unsigned(json, line->label);
		json_string(json, line->file ?: "(no line)");
	}
	json_close(json, ']');
}

void html_sources_write(const struct html_sources *sources)
{
	struct json *json = &sources->page->json;

	json_open(json_key(json, "lines"), '[');
	vector_for_each(line, &sources->lines)
		write_line(json, line, line == sources->lines.items ? NULL : line - 1);
	json_close(json, ']');
	/* For each chain, and first the empty one: the chain that it extends, and its last line. */
	json_open(json_key(json, "chains"), '[');
	vector_for_each(chain, &sources->chains.nodes) {
		json_unsigned(json, chain->parent);
		json_unsigned(json, chain->key);
	}
	json_close(json, ']');
}
