#include "tui/code_view.h"

#include <inttypes.h>

/* Where Left comes back to. The last one is the page on the screen. */
struct visit {
	struct code_page *page;
	size_t instruction;
};

static const char *const help[] = {
	"Up Down PgUp PgDn Space Home End   Move",
	"Tab  Shift-Tab   The next and previous of the hot instructions or lines",
	"H                The hottest",
	"Enter  Right     Follow a jump or call; go from a line to its instructions",
	"Left  Esc        Come back",
	"<  >             Scroll sideways",
	"s                Show or hide the source",
	"L                The source by line, with the time in calls; or instructions",
	"o                Addresses and objdump's text, or labels",
	"R                Show or hide the instructions' bytes",
	"j                Show or hide the selected jump's arrow",
	"t                Percentages, samples or periods",
	"p                Shares of the function (local) or of the event (global)",
	"b                Shares by period or by hits",
	"/  n  N          Search; find the next or previous",
	"q                Leave this function",
};

static struct code_page *current_page(const struct code_view *view)
{
	return vector_last(&view->trail)->page;
}

static bool is_of_binary(const void *page, const void *binary)
{
	return ((const struct code_page *)page)->listing->binary == binary;
}

static struct code_page *find_page(const struct code_view *view, const struct binary *binary,
				   const struct symbol *symbol)
{
	return table_find(&view->pages, hash_number((uintptr_t)symbol), is_of_binary, binary);
}

bool code_view_load(struct code_view *view, struct binary *binary, const struct symbol *symbol,
		    struct error *err)
{
	struct listing *listing;

	if (find_page(view, binary, symbol))
		return true;
	if (!listing_build(view->annotator, binary, symbol, &listing, err))
		return false;
	table_put(&view->pages, (uintptr_t)symbol, code_page_new(listing));
	return true;
}

/* Lays the current page out by the settings, with the cursor on an instruction. */
static void show_instruction(struct code_view *view, size_t instruction)
{
	struct code_page *page = current_page(view);

	code_page_arrange(page, &view->settings, view->screen);
	scroller_jump(&page->list, view->screen, page->item_of[instruction]);
}

static bool enter(struct code_view *view, struct binary *binary, const struct symbol *symbol,
		  uint64_t address)
{
	struct code_page *page;
	struct error err;
	size_t index;

	if (!code_view_load(view, binary, symbol, &err)) {
		screen_say(view->screen, "%s", err.message);
		return false;
	}
	if (view->trail.count)
		vector_last(&view->trail)->instruction = code_page_instruction(current_page(view));
	page = find_page(view, binary, symbol);
	vector_push(&view->trail, (struct visit){ .page = page });
	index = listing_find(page->listing, address);
	show_instruction(view, index == NO_INSTRUCTION ? 0 : index);
	return true;
}

static void go_back(struct code_view *view, bool leaves_function)
{
	const struct code_page *page = current_page(view);

	do {
		view->trail.count--;
	} while (leaves_function && view->trail.count && current_page(view) == page);
	if (view->trail.count)
		show_instruction(view, vector_last(&view->trail)->instruction);
}

static void rearrange(struct code_view *view)
{
	show_instruction(view, code_page_instruction(current_page(view)));
}

static void follow(struct code_view *view)
{
	const struct code_page *page = current_page(view);
	const struct listed_instruction *selected = code_page_selected(page);
	const struct listing *listing = page->listing;

	if (page->by_line) {
		view->settings.by_line = false;
		rearrange(view);
	} else if (!selected || selected->kind == INSTRUCTION_OTHER) {
		screen_say(view->screen, "Only jumps, calls and returns can be followed");
	} else if (selected->kind == INSTRUCTION_RETURN) {
		go_back(view, true);
	} else if (!selected->has_target) {
		screen_say(view->screen, "Where this goes is decided at run time");
	} else if (selected->target_index != NO_INSTRUCTION) {
		enter(view, listing->binary, listing->symbol, selected->target);
	} else if (selected->target_symbol) {
		enter(view, listing->binary, selected->target_symbol, selected->target);
	} else {
		screen_say(view->screen, "No function of %s is known at %#" PRIx64,
			   listing->binary->name, selected->target);
	}
}

static void step_through_hot(struct code_view *view, int key)
{
	struct code_page *page = current_page(view);
	size_t count = page->hot.count, next = 0;

	if (!count) {
		screen_say(view->screen, "This function has no samples of its own");
		return;
	}
	for (size_t i = 0; key != 'H' && i < count; i++) {
		if (page->hot.items[i] == page->list.cursor)
			next = (i + (key == PRESS_TAB ? 1 : count - 1)) % count;
	}
	scroller_jump(&page->list, view->screen, page->hot.items[next]);
}

static void search(struct code_view *view, int key)
{
	struct code_page *page = current_page(view);
	size_t count = page->list.count;
	AUTO_BUFFER struct buffer text = { 0 };

	if (key == '/' || !view->sought) {
		char *answer = dialog_ask(view->screen, "Search");

		if (!answer)
			return;
		free(view->sought);
		view->sought = answer;
	}
	for (size_t step = 1; step <= count; step++) {
		size_t item = (page->list.cursor + (key == 'N' ? count - step : step)) % count;

		text.size = 0;
		code_page_add_text(page, &view->settings, item, &text);
		if (strstr(buffer_string(&text), view->sought)) {
			scroller_jump(&page->list, view->screen, item);
			return;
		}
	}
	screen_say(view->screen, "'%s' is not here", view->sought);
}

/* NULL if the key toggles nothing. */
static bool *toggled_by(struct code_settings *settings, int key)
{
	switch (key) {
	case 's':
		return &settings->style.shows_source;
	case 'L':
		return &settings->by_line;
	case 'o':
		return &settings->shows_addresses;
	case 'R':
		return &settings->style.shows_bytes;
	case 'j':
		return &settings->hides_jumps;
	case 'p':
		return &settings->style.percent_type.is_global;
	case 'b':
		return &settings->style.percent_type.counts_samples;
	default:
		return NULL;
	}
}

static void handle_key(struct code_view *view, int key)
{
	struct code_page *page = current_page(view);
	struct listing_style *style = &view->settings.style;
	bool *toggled = toggled_by(&view->settings, key);

	if (toggled) {
		*toggled = !*toggled;
		rearrange(view);
	} else if (key == 't') {
		style->unit = style->unit == COST_PERIOD ? COST_PERCENT : style->unit + 1;
	} else if (key == PRESS_ENTER || key == PRESS_RIGHT) {
		follow(view);
	} else if (key == PRESS_LEFT || key == PRESS_ESCAPE || key_leaves(key)) {
		go_back(view, key_leaves(key));
	} else if (key == PRESS_TAB || key == PRESS_BACK_TAB || key == 'H') {
		step_through_hot(view, key);
	} else if (key == '/' || key == 'n' || key == 'N') {
		search(view, key);
	} else if (key_asks_help(key)) {
		dialog_help(view->screen, help, ARRAY_SIZE(help));
	} else if (!shift_sideways(&page->shift, key)) {
		scroller_move(&page->list, view->screen, key);
	}
}

int code_view_show(struct code_view *view, struct binary *binary, const struct symbol *symbol,
		   uint64_t address)
{
	int key = PRESS_NOTHING;

	if (enter(view, binary, symbol, address) && current_page(view)->hot.count)
		step_through_hot(view, 'H');
	while (view->trail.count) {
		code_page_draw(current_page(view), &view->settings, view->screen);
		key = screen_read_key(view->screen);
		handle_key(view, key);
	}
	return key;
}

void code_view_show_symbol(struct code_view *view, const struct profile_symbol *symbol,
			   uint64_t address)
{
	const struct sampled_function *sampled = &view->annotator->functions[symbol->id];

	code_view_show(view, sampled->binary, sampled->symbol, address);
}

void code_view_show_location(struct code_view *view, const struct location *location)
{
	if (location->symbol)
		code_view_show_symbol(view, location->symbol, location->address);
	else
		screen_say(
			view->screen,
			"No function of %s is known here; put the binary or its debug file under "
			"--symfs, or see `reperf doctor`",
			location->binary->name);
}

void code_view_set_annotator(struct code_view *view, struct annotator *annotator)
{
	table_for_each(slot, &view->pages)
		code_page_free(slot->item);
	table_free(&view->pages);
	view->trail.count = 0;
	view->annotator = annotator;
}

void code_view_free(struct code_view *view)
{
	code_view_set_annotator(view, NULL);
	vector_free(&view->trail);
	vector_free(&view->settings.events);
	free(view->sought);
}
