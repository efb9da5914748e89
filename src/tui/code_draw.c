/* Drawing a function's page. */
#include <inttypes.h>

#include "tui/code_page.h"

#define LINE_NUMBER_WIDTH 5

struct painter {
	const struct code_page *page;
	const struct code_settings *settings;
	struct listing whole; /* What percentages are shares of. */
	/* The items that the selected jump connects; equal if there is none. */
	size_t jump_from, jump_to;
	struct pen pen;
};

static int figure_width(const struct painter *painter)
{
	return (int)cost_unit_width(painter->settings->style.unit) + 1;
}

/* costs may be NULL. */
static void draw_costs(struct painter *painter, const struct cost *costs)
{
	const struct listing_style *style = &painter->settings->style;

	vector_for_each(event, &painter->settings->events) {
		AUTO_BUFFER struct buffer text = { 0 };

		if (costs && costs[*event].samples) {
			pen_set_heat(&painter->pen,
				     listing_percent(&painter->whole, style->percent_type, *event,
						     costs[*event]));
			listing_add_figure(&text, &painter->whole, style, *event, costs[*event]);
		}
		pen_write_cell(&painter->pen, buffer_string(&text), figure_width(painter));
	}
	pen_set_style(&painter->pen, STYLE_PLAIN);
}

static void draw_jump(struct painter *painter, size_t item)
{
	size_t first = MIN(painter->jump_from, painter->jump_to);
	size_t last = MAX(painter->jump_from, painter->jump_to);
	bool is_utf8 = painter->pen.screen->is_utf8;
	struct pen *pen = &painter->pen;

	pen_set_style(pen, STYLE_JUMP);
	if (first == last || item < first || item > last) {
		pen_write(pen, "  ");
	} else if (item != first && item != last) {
		pen_write(pen, is_utf8 ? "│ " : "| ");
	} else {
		pen_write(pen, !is_utf8 ? "+" : item == first ? "┌" : "└");
		pen_write(pen, item == painter->jump_to ? ">" : is_utf8 ? "─" : "-");
	}
	pen_set_style(pen, STYLE_PLAIN);
}

static void draw_label(struct painter *painter, const struct listed_instruction *instruction)
{
	const struct symbol *symbol = painter->whole.symbol;
	AUTO_BUFFER struct buffer widest = { 0 };
	bool is_address = painter->settings->shows_addresses;

	buffer_add_hex(&widest, symbol->end - (is_address ? 0 : symbol->start), 0);
	if (instruction && (is_address || instruction->is_label))
		pen_format(&painter->pen, "%*" PRIx64 ": ", (int)widest.size,
			   instruction->address - (is_address ? 0 : symbol->start));
	else
		pen_skip(&painter->pen, (int)widest.size + 2);
}

static void draw_row_start(struct painter *painter, size_t item)
{
	const struct listing_row *row = painter->page->rows.items[item];
	struct pen *pen = &painter->pen;

	draw_costs(painter, row->instruction ? row->instruction->costs : NULL);
	draw_label(painter, row->instruction);
	draw_jump(painter, item);
	if (row->instruction) {
		pen_format(pen, "%s ",
			   instruction_arrow_text(row->instruction, pen->screen->is_utf8));
	} else {
		pen_set_style(pen, STYLE_SOURCE);
		pen_format(pen, "%-*" PRIu32 " ", LINE_NUMBER_WIDTH, row->source.line);
	}
}

static void draw_line_start(struct painter *painter, size_t item)
{
	const struct line_view *view = &painter->page->lines;
	const struct costed_line *line = &view->lines.items[item];

	draw_costs(painter, line->own);
	if (view->has_stacks)
		draw_costs(painter, line->calls);
	/* With no digits asked for, line 0 is blank. */
	pen_format(&painter->pen, "%*.0" PRIu32 "  ", LINE_NUMBER_WIDTH, line->number);
}

static void draw_headings(struct painter *painter, struct screen *screen)
{
	const struct code_page *page = painter->page;
	const struct code_settings *settings = painter->settings;
	const struct profile *profile = painter->whole.annotator->profile;
	int width = figure_width(painter) * (int)settings->events.count - 1;
	struct pen pen = pen_at(screen, 0, STYLE_BAR);
	AUTO_BUFFER struct buffer binary = { 0 };

	listing_add_binary(&binary, painter->whole.annotator, painter->whole.binary, true);
	pen_write_name(&pen, painter->whole.name);
	pen_format(&pen, "  %s  [%s]", buffer_string(&binary),
		   percent_type_name(settings->style.percent_type));
	pen_finish_row(&pen);

	pen = pen_at(screen, 1, STYLE_HEADING);
	pen_format(&pen, "%*s ", width,
		   page->by_line ? "Self" : cost_unit_title(settings->style.unit));
	if (page->by_line && page->lines.has_stacks)
		pen_format(&pen, "%*s ", width, "Calls");
	vector_for_each(event, &settings->events)
		pen_format(&pen, "%s %s: %" PRIu64 " samples",
			   event == settings->events.items ? "" : ",",
			   profile->events.items[*event]->name,
			   painter->whole.totals[*event].samples);
	pen_finish_row(&pen);
}

void code_page_draw(struct code_page *page, const struct code_settings *settings,
		    struct screen *screen)
{
	const struct listed_instruction *selected = code_page_selected(page);
	struct painter painter = {
		.page = page,
		.settings = settings,
		.whole = page->by_line ? line_view_whole(&page->lines, page->listing)
				       : *page->listing,
	};
	size_t end;

	if (selected && selected->target_index != NO_INSTRUCTION && !settings->hides_jumps) {
		painter.jump_from = page->list.cursor;
		painter.jump_to = page->item_of[selected->target_index];
	}
	screen_clear(screen);
	draw_headings(&painter, screen);
	end = scroller_fit(&page->list, screen);
	for (size_t item = page->list.top; item < end; item++) {
		AUTO_BUFFER struct buffer text = { 0 };

		painter.pen = pen_for_item(screen, FIRST_ITEM_ROW + (int)(item - page->list.top),
					   item == page->list.cursor, page->shift);
		if (page->by_line)
			draw_line_start(&painter, item);
		else
			draw_row_start(&painter, item);
		code_page_add_text(page, settings, item, &text);
		pen_write(&painter.pen, buffer_string(&text));
		pen_finish_row(&painter.pen);
	}
	draw_status(screen,
		    "h help  Tab next hot  Enter follow  Left back  s source  L by line  q leave");
}
