#include "tui/code_page.h"

struct heat {
	double percent;
	size_t item;
};

struct code_page *code_page_new(struct listing *listing)
{
	struct code_page *page = NEW(struct code_page);

	page->listing = listing;
	page->widths = listing_measure(listing);
	page->item_of = must_zalloc(listing->instructions.count, sizeof(size_t));
	return page;
}

void code_page_free(struct code_page *page)
{
	line_view_free(&page->lines);
	listing_free(page->listing);
	vector_free(&page->rows);
	vector_free(&page->hot);
	free(page->item_of);
	free(page);
}

static bool find_lines(struct code_page *page, struct screen *screen)
{
	struct error err;

	if (!page->has_lines) {
		line_view_free(&page->lines);
		page->has_lines = line_view_build(page->listing, &page->lines, &err);
		if (!page->has_lines)
			screen_say(screen, "%s", err.message);
	}
	return page->has_lines;
}

static double heat_of(const struct code_page *page, const struct code_settings *settings,
		      size_t item)
{
	const struct costed_line *line = page->by_line ? &page->lines.lines.items[item] : NULL;
	const struct listed_instruction *instruction =
		line ? NULL : page->rows.items[item]->instruction;
	struct percent_type type = { .counts_samples = settings->style.percent_type.counts_samples,
				     .is_global = true };
	double sum = 0;

	for (size_t i = 0; (line || instruction) && i < settings->events.count; i++) {
		size_t event = settings->events.items[i];
		struct cost cost = line ? line->own[event] : instruction->costs[event];

		if (line)
			cost_add(&cost, line->calls[event]);
		sum += listing_percent(page->listing, type, event, cost);
	}
	return sum;
}

static int compare_hottest_first(const void *left, const void *right)
{
	const struct heat *a = left, *b = right;

	return a->percent != b->percent ? COMPARE(b->percent, a->percent)
					: COMPARE(a->item, b->item);
}

static void rank_items(struct code_page *page, const struct code_settings *settings)
{
	VECTOR(struct heat) heats = { 0 };

	for (size_t i = 0; i < page->list.count; i++) {
		struct heat heat = { heat_of(page, settings, i), i };

		if (heat.percent > 0)
			vector_push(&heats, heat);
	}
	vector_sort(&heats, compare_hottest_first);
	page->hot.count = 0;
	vector_for_each(heat, &heats)
		vector_push(&page->hot, heat->item);
	vector_free(&heats);
}

void code_page_arrange(struct code_page *page, const struct code_settings *settings,
		       struct screen *screen)
{
	const struct listing *listing = page->listing;

	page->by_line = settings->by_line && find_lines(page, screen);
	page->rows.count = 0;
	vector_for_each(row, &listing->rows) {
		if (row->instruction)
			page->item_of[row->instruction - listing->instructions.items] =
				page->by_line ? line_view_find(&page->lines, row->instruction)
					      : page->rows.count;
		if (!page->by_line && (row->instruction || settings->style.shows_source))
			vector_push(&page->rows, row);
	}
	page->list.count = page->by_line ? page->lines.lines.count : page->rows.count;
	page->list.cursor = MIN(page->list.cursor, page->list.count - 1);
	rank_items(page, settings);
}

size_t code_page_instruction(const struct code_page *page)
{
	for (size_t item = page->list.cursor; item < page->list.count; item++) {
		if (page->by_line &&
		    page->lines.lines.items[item].first_instruction != NO_INSTRUCTION)
			return page->lines.lines.items[item].first_instruction;
		if (!page->by_line && page->rows.items[item]->instruction)
			return (size_t)(page->rows.items[item]->instruction -
					page->listing->instructions.items);
	}
	return 0;
}

const struct listed_instruction *code_page_selected(const struct code_page *page)
{
	return page->by_line ? NULL : page->rows.items[page->list.cursor]->instruction;
}

static void add_line(const struct costed_line *line, const struct listing_style *style,
		     struct buffer *out)
{
	if (line->text)
		buffer_add_name(out, line->text);
	else if (line->file)
		listing_add_place(out, style, line->file, line->number);
	else
		buffer_add_text(out, "(no line)");
}

void code_page_add_text(const struct code_page *page, const struct code_settings *settings,
			size_t item, struct buffer *out)
{
	const struct listing_style *style = &settings->style;
	const struct listing_row *row = page->by_line ? NULL : page->rows.items[item];

	if (!row) {
		add_line(&page->lines.lines.items[item], style, out);
	} else if (!row->instruction) {
		listing_add_source(out, style, row);
	} else if (!settings->shows_addresses) {
		listing_add_brief(out, page->listing, style, page->widths, row->instruction);
	} else {
		if (style->shows_bytes)
			listing_add_bytes(out, page->listing, row->instruction, page->widths.bytes);
		buffer_add_name(out, row->instruction->text);
	}
}
