/* Costs by source line: the layout of --by-line, and the summary of -l. */
#include "model/listing/line_view.h"
#include "text/annotate/page.h"

#define LINE_NUMBER_WIDTH 6

struct line_sum {
	const char *file; /* NULL for an instruction without a line. */
	uint64_t number;  /* Then its address. */
	struct cost *costs;
	double percent;
};

static void add_columns(const struct annotate_page *page, const struct cost *costs)
{
	for (size_t i = 0; i < page->event_count; i++)
		annotate_add_column(page, costs[page->events[i]].samples ? costs : NULL, i);
}

static void add_heading(const struct annotate_page *page, const char *title)
{
	size_t width = page->event_count * (cost_unit_width(page->options->style.unit) + 1);

	buffer_add_padded_name(page->out, title, (int)width);
}

static void add_line(const struct annotate_page *page, const struct line_view *view,
		     const struct costed_line *line)
{
	const char *text = page->options->style.shows_source ? line->text : NULL;
	struct buffer *out = page->out;

	add_columns(page, line->own);
	if (view->has_stacks)
		add_columns(page, line->calls);
	buffer_add_text(out, " :");
	if (!line->file) {
		buffer_add_text(out, " (no line)\n");
		return;
	}
	buffer_add_unsigned(out, line->number, LINE_NUMBER_WIDTH, ' ');
	buffer_add_text(out, text && !text[0] ? "" : "  ");
	if (text)
		buffer_add_name(out, text);
	else
		listing_add_place(out, &page->options->style, line->file, line->number);
	buffer_add_char(out, '\n');
}

static void add_view(const struct annotate_page *page, const struct line_view *view)
{
	const char *file = NULL;

	annotate_add_title(page);
	vector_for_each(line, &view->lines) {
		if (line->file && !(file && string_equals(file, line->file))) {
			file = line->file;
			add_heading(page, "Self");
			if (view->has_stacks)
				add_heading(page, "Calls");
			buffer_add_text(page->out, " :  Line  ");
			buffer_add_name(page->out, file);
			buffer_add_char(page->out, '\n');
		}
		add_line(page, view, line);
	}
	buffer_add_char(page->out, '\n');
}

bool annotate_add_lines(const struct annotate_page *page, struct error *err)
{
	struct line_view view;
	bool ok = line_view_build(page->listing, &view, err);

	if (ok) {
		struct listing whole = line_view_whole(&view, page->listing);
		struct annotate_page of_whole = *page;

		of_whole.listing = &whole;
		add_view(&of_whole, &view);
	}
	line_view_free(&view);
	return ok;
}

static int compare_places(const void *left, const void *right)
{
	const struct line_sum *a = left, *b = right;
	int order = strcmp(a->file ? a->file : "", b->file ? b->file : "");

	return order ? order : COMPARE(a->number, b->number);
}

static int compare_costliest_first(const void *left, const void *right)
{
	const struct line_sum *a = left, *b = right;

	return a->percent != b->percent ? COMPARE(b->percent, a->percent) : compare_places(a, b);
}

static struct line_sum innermost_line(const struct listed_instruction *instruction)
{
	const struct source_frame *frame =
		instruction->frame_count ? &instruction->frames[instruction->frame_count - 1]
					 : NULL;

	if (frame && frame->file)
		return (struct line_sum){ frame->file, frame->line, instruction->costs, 0 };
	return (struct line_sum){ NULL, instruction->address, instruction->costs, 0 };
}

static void add_line_sum(const struct annotate_page *page, const struct line_sum *sum)
{
	for (size_t i = 0; i < page->event_count; i++)
		annotate_add_column(page, sum->costs, i);
	buffer_add_char(page->out, ' ');
	if (sum->file) {
		listing_add_place(page->out, &page->options->style, sum->file,
				  (uint32_t)sum->number);
	} else {
		buffer_add_name(page->out, page->listing->binary->name);
		buffer_add_char(page->out, '[');
		buffer_add_hex(page->out, sum->number, 0);
		buffer_add_char(page->out, ']');
	}
	buffer_add_char(page->out, '\n');
}

void annotate_add_line_sums(const struct annotate_page *page)
{
	size_t event_count = page->listing->annotator->event_count;
	VECTOR(struct line_sum) parts = { 0 }, sums = { 0 };
	struct arena arena = { 0 };

	vector_for_each(instruction, &page->listing->instructions)
		vector_push(&parts, innermost_line(instruction));
	vector_sort(&parts, compare_places);
	vector_for_each(part, &parts) {
		if (!sums.count || compare_places(part, vector_last(&sums)) != 0) {
			vector_push(&sums, *part);
			vector_last(&sums)->costs =
				arena_alloc(&arena, event_count * sizeof(struct cost));
		}
		for (size_t event = 0; event < event_count; event++)
			cost_add(&vector_last(&sums)->costs[event], part->costs[event]);
	}
	vector_for_each(sum, &sums)
		sum->percent = annotate_top_percent(page, sum->costs);
	vector_sort(&sums, compare_costliest_first);

	buffer_add_text(page->out, "\nSorted summary for file ");
	buffer_add_name(page->out, page->listing->binary->identity.path);
	buffer_add_text(page->out, "\n----------------------------------------------\n\n");
	for (size_t i = 0; i < sums.count && sums.items[i].percent > LEAST_NOTED_PERCENT; i++)
		add_line_sum(page, &sums.items[i]);
	vector_free(&parts);
	vector_free(&sums);
	arena_free(&arena);
}
