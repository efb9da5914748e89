/* The keys that change what the report sums up, or how. */
#include "tui/report_view.h"

static const struct outline_entry *selected_entry(const struct report_view *view)
{
	return view->outline.shown.count ? view->outline.shown.items[view->cursor.entry] : NULL;
}

static void find_function(struct report_view *view, const struct function *function)
{
	view->cursor = view->top = (struct outline_place){ 0 };
	for (size_t i = 0; function && i < view->outline.shown.count; i++) {
		if (view->outline.shown.items[i]->nested.row->site.level->function == function) {
			view->cursor.entry = i;
			return;
		}
	}
}

void report_view_rebuild(struct report_view *view)
{
	const struct section *section = &view->sections.all.items[view->section];
	struct histogram_settings *settings = &view->options.histogram;
	const struct outline_entry *entry = selected_entry(view);
	const struct function *function = entry ? entry->nested.row->site.level->function : NULL;
	enum fold fold = entry ? entry->fold : FOLDED;
	struct hierarchy hierarchy;

	settings->first_event = section->first_event;
	settings->event_count = section->event_count;
	if (settings->ordering_event >= section->event_count)
		settings->ordering_event = 0;
	view->strip.activity.count = 0;
	view->code.settings.events.count = 0;
	for (size_t i = 0; i < section->event_count; i++)
		vector_push(&view->code.settings.events, section->first_event + i);

	outline_free(&view->outline);
	hierarchy_build(view->profile, settings, view->options.is_nested, &hierarchy);
	outline_init(&view->outline, &hierarchy, view->options.percent_limit,
		     view->options.graph_threshold);
	/* From the first row, the user expects the new first row; unless they study its graph. */
	find_function(view, view->cursor.entry || fold != FOLDED ? function : NULL);
	if (fold != FOLDED && view->outline.shown.count)
		outline_toggle(&view->outline, view->cursor, fold);
	report_view_measure(view);
}

static struct key_list without_key(const struct key_list *list, const struct sort_key *unwanted)
{
	struct key_list rest = { 0 };

	for (size_t i = 0; i < list->count; i++) {
		if (list->items[i] != unwanted)
			key_list_add(&rest, list->items[i]);
	}
	return rest;
}

static struct key_list sums_of(const struct key_list *list)
{
	struct key_list sums = { 0 };

	for (size_t i = 0; i < list->count; i++) {
		if (key_is_sum(list->items[i]))
			key_list_add(&sums, list->items[i]);
	}
	return sums;
}

static void set_children_key(struct key_list *list, bool is_wanted)
{
	struct key_list rest = without_key(list, key_of_sum(SUM_CHILDREN));

	*list = (struct key_list){ 0 };
	if (is_wanted)
		key_list_add(list, key_of_sum(SUM_CHILDREN));
	key_list_add_all(list, &rest);
}

static void toggle_children(struct report_view *view)
{
	struct histogram_settings *settings = &view->options.histogram;

	if (view->profile->holds_branches) {
		screen_say(&view->screen,
			   "Branches have no children; start with --no-branch-stack");
		return;
	}
	settings->children = !settings->children;
	set_children_key(&settings->keys, settings->children);
	set_children_key(&view->options.columns, settings->children);
	screen_say(&view->screen, settings->children
					  ? "Callers are charged with their callees' time"
					  : "Each function has only its own time");
}

static void toggle_sample_counts(struct report_view *view)
{
	struct key_list *columns = &view->options.columns, changed = sums_of(columns);

	key_list_add(&changed, key_of_sum(SUM_SAMPLES));
	key_list_add_all(&changed, columns);
	*columns = key_list_has(columns, key_of_sum(SUM_SAMPLES))
			   ? without_key(columns, key_of_sum(SUM_SAMPLES))
			   : changed;
}

static bool read_sort_keys(const struct report_view *view, const char *text, struct key_list *keys,
			   struct error *err)
{
	const struct profile *profile = view->profile;

	if (!key_list_parse(keys, "sort", text, NULL, err))
		return false;
	for (size_t i = 0; i < keys->count; i++) {
		const struct sort_key *key = keys->items[i];

		if ((key->needs & NEEDS_BRANCHES) && !profile->holds_branches)
			return error_usage(err, "The key %s needs -b", key->name);
		if (((key->needs & NEEDS_HISTORY) && !profile->holds_history) ||
		    ((key->needs & NEEDS_BLOCKS) &&
		     !key_list_has(&view->options.histogram.keys, key)))
			return error_usage(err, "Start reperf with --sort %s for that", key->name);
		if (!key_is_collected(key, profile) ||
		    ((key->needs & NEEDS_PAYLOAD) &&
		     !profile_has_column(profile, DIMENSION_PAYLOAD)) ||
		    ((key->needs & NEEDS_PARENT) && !view->options.histogram.parent))
			return error_usage(err, "Start reperf with --sort %s for that", key->name);
	}
	return sums_of(keys).count < keys->count || error_usage(err, "Name a key, such as sym");
}

static bool choose_sort_keys(struct report_view *view)
{
	static const char *const items[] = {
		"comm,dso,symbol", "symbol",	    "dso,symbol", "dso", "comm",	  "pid",
		"symbol,srcline",  "symbol,inline", "srcfile",	  "cpu", "Other keys...",
	};
	size_t chosen = dialog_choose(&view->screen, "Sort by", items, ARRAY_SIZE(items), 0);
	struct browser_options *options = &view->options;
	AUTO_FREE char *text = NULL;
	struct key_list keys = { 0 };
	struct error err;

	if (chosen == NO_CHOICE)
		return false;
	text = chosen + 1 < ARRAY_SIZE(items) ? must_strdup(items[chosen])
					      : dialog_ask(&view->screen, "Keys, as for --sort");
	if (!text)
		return false;
	if (!read_sort_keys(view, text, &keys, &err)) {
		screen_say(&view->screen, "%s", err.message);
		return false;
	}
	options->columns = sums_of(&options->columns);
	key_list_add(&options->columns, key_of_sum(SUM_OVERHEAD));
	options->histogram.keys = sums_of(&options->columns);
	key_list_add_all(&options->histogram.keys, &keys);
	key_list_add_all(&options->columns, &keys);
	view->cursor = (struct outline_place){ 0 };
	return true;
}

static bool ask_filter(struct report_view *view)
{
	char *answer = dialog_ask(&view->screen, "Show functions whose name contains");

	if (!answer)
		return false;
	free(view->filter);
	view->filter = answer;
	view->options.histogram.name_part = answer[0] ? answer : NULL;
	return true;
}

static bool ask_limit(struct report_view *view)
{
	AUTO_FREE char *answer = dialog_ask(&view->screen, "Hide rows below this percentage");
	char *end;
	double limit = answer ? strtod(answer, &end) : 0;

	if (!answer)
		return false;
	if (end[*end == '%'] || !(limit >= 0 && limit <= 100)) {
		screen_say(&view->screen, "'%s' is not a percentage", answer);
		return false;
	}
	view->options.percent_limit = limit;
	return true;
}

static void toggle_zoom(struct report_view *view, bool is_thread)
{
	struct histogram_settings *settings = &view->options.histogram;
	const struct outline_entry *entry = selected_entry(view);

	view->thread_was_zoomed_last = is_thread;
	if (is_thread)
		settings->zoom_thread =
			settings->zoom_thread || !entry ? NULL : entry->nested.row->task;
	else if (settings->zoom_binary || !entry)
		settings->zoom_binary = NULL;
	else
		settings->zoom_binary =
			outline_site(&view->outline, view->cursor)->level->function->binary;
}

bool report_view_has_tally(const struct report_view *view, const struct tally *tally)
{
	const struct histogram_settings *settings = &view->options.histogram;
	const struct profile *profile = view->profile;

	return (!settings->zoom_thread ||
		is_same_thread(profile->tasks.items[tally->task], settings->zoom_thread)) &&
	       (!settings->zoom_binary || profile->locations.items[tally->leaf].binary->namesake ==
						  settings->zoom_binary->namesake);
}

void report_view_zoom_out(struct report_view *view)
{
	struct histogram_settings *settings = &view->options.histogram;

	if (!settings->zoom_thread && !settings->zoom_binary && !settings->name_part) {
		time_strip_clear(view);
		return;
	}
	if (settings->zoom_thread && (view->thread_was_zoomed_last || !settings->zoom_binary))
		settings->zoom_thread = NULL;
	else if (settings->zoom_binary)
		settings->zoom_binary = NULL;
	else
		settings->name_part = NULL;
	report_view_rebuild(view);
}

static bool toggle(struct report_view *view, bool *setting, const char *if_on, const char *if_off)
{
	*setting = !*setting;
	screen_say(&view->screen, "%s", *setting ? if_on : if_off);
	return true;
}

static bool switch_section(struct report_view *view, bool is_forward)
{
	size_t count = view->sections.all.count;

	view->section = (view->section + (is_forward ? 1 : count - 1)) % count;
	if (count == 1)
		screen_say(&view->screen, "The recording has no other event with samples");
	return count > 1;
}

/* Whether the key has changed anything. */
static bool apply(struct report_view *view, int key)
{
	struct histogram_settings *settings = &view->options.histogram;

	switch (key) {
	case PRESS_TAB:
	case PRESS_BACK_TAB:
		return switch_section(view, key == PRESS_TAB);
	case '/':
		return ask_filter(view);
	case 'L':
		return ask_limit(view);
	case 's':
		return choose_sort_keys(view);
	case 'd':
	case 't':
		toggle_zoom(view, key == 't');
		return true;
	case 'T':
		toggle_children(view);
		return true;
	case 'n':
		toggle_sample_counts(view);
		return true;
	case 'o':
		return toggle(view, &settings->callers_first,
			      "Call graphs go from callers to callees",
			      "Call graphs go from callees to callers");
	case 'I':
		return toggle(view, &settings->inlines, "Inlined functions are shown",
			      "Inlined functions are hidden");
	case 'F':
		return toggle(view, &settings->is_relative, "Shares are of what is selected",
			      "Shares are of all samples");
	default:
		return false;
	}
}

void report_view_change(struct report_view *view, int key)
{
	if (apply(view, key))
		report_view_rebuild(view);
}
