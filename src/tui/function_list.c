/* The browser of `annotate`: the hottest function first, and behind it a list of the others. */
#include "tui/browser.h"
#include "tui/code_view.h"

static char *describe(const struct annotator *annotator, const struct listing_request *request)
{
	const struct sampled_function *sampled =
		annotator_function(annotator, request->binary, request->symbol);
	AUTO_BUFFER struct buffer binary = { 0 };

	listing_add_binary(&binary, annotator, request->binary, false);
	return must_format("%6.2f%%  %s  (%s)", sampled ? 100 * sampled->share : 0,
			   binary_display_name(request->binary, request->symbol->name),
			   buffer_string(&binary));
}

static void browse(struct code_view *view, const struct function_choice *choice, size_t chosen)
{
	VECTOR(char *) items = { 0 };

	vector_for_each(request, &choice->requests)
		vector_push(&items, describe(view->annotator, request));
	for (bool is_first = true; chosen != NO_CHOICE; is_first = false) {
		const struct listing_request *request = &choice->requests.items[chosen];
		int key = code_view_show(view, request->binary, request->symbol,
					 request->symbol->start);

		if (is_first && (key_leaves(key) || items.count == 1))
			break;
		chosen = dialog_choose(view->screen, "Functions", (const char *const *)items.items,
				       items.count, chosen);
	}
	vector_for_each(item, &items)
		free(*item);
	vector_free(&items);
}

/* The index of the first function that loads, or NO_CHOICE and the hottest one's failure. */
static size_t load_first(struct code_view *view, const struct function_choice *choice,
			 struct error *err)
{
	struct table failed_binaries = { 0 };
	size_t found = NO_CHOICE;
	struct error later;

	for (size_t i = 0; found == NO_CHOICE && i < choice->requests.count; i++) {
		struct binary *binary = choice->requests.items[i].binary;

		if (table_get(&failed_binaries, (uintptr_t)binary))
			continue;
		if (code_view_load(view, binary, choice->requests.items[i].symbol,
				   i ? &later : err))
			found = i;
		else
			table_put(&failed_binaries, (uintptr_t)binary, binary);
	}
	table_free(&failed_binaries);
	return found;
}

bool browser_show_functions(struct annotator *annotator, const struct function_choice *choice,
			    const struct listing_style *style, bool by_line, struct error *err)
{
	struct screen screen;
	struct code_view view = { .screen = &screen,
				  .annotator = annotator,
				  .settings = { .style = *style, .by_line = by_line } };
	size_t first = load_first(&view, choice, err);
	bool ok = first != NO_CHOICE && screen_open(&screen, err);

	if (ok) {
		for (size_t i = 0; i < annotator->event_count; i++) {
			if (annotator->totals[i].samples)
				vector_push(&view.settings.events, i);
		}
		if (first)
			screen_say(&screen, "A hotter function is not shown: %s", err->message);
		browse(&view, choice, first);
		screen_close(&screen);
	}
	code_view_free(&view);
	return ok;
}
