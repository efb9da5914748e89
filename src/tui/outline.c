#include "tui/outline.h"

/* Puts the lines below a node at the end of an entry's graph. */
struct grower {
	const struct outline *outline;
	struct outline_entry *entry;
	bool goes_all_the_way;
};

const struct histogram *outline_histogram(const struct outline *outline,
					  const struct outline_entry *entry)
{
	return outline->hierarchy.levels.items[entry->nested.depth];
}

bool outline_can_fold(const struct outline *outline, const struct outline_entry *entry)
{
	return entry->has_inner_rows || (outline_histogram(outline, entry)->settings.call_graphs &&
					 entry->nested.row->occurrence_count);
}

static void list_shown(struct outline *outline)
{
	size_t deepest = 0;

	outline->shown.count = 0;
	vector_for_each(entry, &outline->entries) {
		if (entry->nested.depth <= deepest) {
			vector_push(&outline->shown, entry);
			deepest = entry->nested.depth + (entry->fold != FOLDED);
		}
	}
}

void outline_init(struct outline *outline, const struct hierarchy *hierarchy, double least_percent,
		  double threshold)
{
	*outline = (struct outline){ .hierarchy = *hierarchy, .threshold = threshold };
	vector_for_each(nested, &hierarchy->rows) {
		const struct histogram *histogram = hierarchy->levels.items[nested->depth];
		size_t event = histogram->settings.ordering_event;

		if (histogram_percent(histogram, event, nested->row->sums[event].of[SUM_CHILDREN]) <
		    least_percent)
			continue;
		if (outline->entries.count &&
		    vector_last(&outline->entries)->nested.depth < nested->depth)
			vector_last(&outline->entries)->has_inner_rows = true;
		vector_push(&outline->entries, (struct outline_entry){ .nested = *nested });
	}
	list_shown(outline);
}

static void set_fold(struct outline_entry *entry, enum fold fold)
{
	if (entry->tree)
		call_tree_free(entry->tree);
	free(entry->tree);
	vector_free(&entry->graph);
	entry->tree = NULL;
	entry->fold = fold;
}

void outline_free(struct outline *outline)
{
	vector_for_each(entry, &outline->entries)
		set_fold(entry, FOLDED);
	vector_free(&outline->entries);
	vector_free(&outline->shown);
	hierarchy_free(&outline->hierarchy);
}

/* The children are heaviest first. */
static uint32_t count_shown_children(const struct grower *grower, const struct call_node *node)
{
	double least = grower->outline->threshold / 100 * (double)grower->entry->tree->root.period;
	uint32_t count = 0;

	while (count < node->child_count && (double)node->children[count].period >= least)
		count++;
	return count;
}

static void add_lines_below(const struct grower *grower, struct call_node *node, uint32_t depth)
{
	struct outline_entry *entry = grower->entry;
	uint32_t count = count_shown_children(grower, node);

	for (uint32_t site = 1; site < node->site_count; site++)
		vector_push(&entry->graph,
			    (struct graph_line){ .node = node, .site = site, .depth = depth });
	for (struct call_node *child = node->children; count && child < node->children + count;
	     child++) {
		struct graph_line line = { .node = child, .parent = node, .depth = depth };

		call_tree_open(entry->tree, child);
		line.can_fold = child->site_count > 1 || count_shown_children(grower, child);
		/* A graph's only trunk would tell nothing folded. */
		line.is_unfolded =
			line.can_fold && (grower->goes_all_the_way || (!depth && count == 1));
		vector_push(&entry->graph, line);
		if (line.is_unfolded)
			add_lines_below(grower, child, depth + 1);
	}
}

static size_t count_lines(struct outline *outline, size_t index)
{
	struct outline_entry *entry = outline->shown.items[index];

	if (entry->fold != FOLDED && !entry->tree && !entry->has_inner_rows &&
	    outline_can_fold(outline, entry)) {
		struct grower grower = { outline, entry, entry->fold == UNFOLDED_WHOLLY };

		entry->tree = NEW(struct call_tree);
		call_tree_plant(entry->tree, outline_histogram(outline, entry), entry->nested.row);
		add_lines_below(&grower, &entry->tree->root, 0);
	}
	return 1 + entry->graph.count;
}

const struct graph_line *outline_graph_line(struct outline *outline, struct outline_place place)
{
	return place.line ? &outline->shown.items[place.entry]->graph.items[place.line - 1] : NULL;
}

const struct site *outline_site(struct outline *outline, struct outline_place place)
{
	const struct outline_entry *entry = outline->shown.items[place.entry];
	const struct graph_line *line = outline_graph_line(outline, place);

	return line ? call_tree_site(entry->tree, line->node, line->site)
		    : &entry->nested.row->site;
}

static bool step(struct outline *outline, struct outline_place *place, bool is_down)
{
	if (is_down && place->line + 1 < count_lines(outline, place->entry))
		place->line++;
	else if (is_down && place->entry + 1 < outline->shown.count)
		*place = (struct outline_place){ place->entry + 1, 0 };
	else if (!is_down && place->line)
		place->line--;
	else if (!is_down && place->entry)
		*place = (struct outline_place){ place->entry - 1,
						 count_lines(outline, place->entry - 1) - 1 };
	else
		return false;
	return true;
}

size_t outline_move(struct outline *outline, struct outline_place *place, ptrdiff_t distance)
{
	size_t wanted = (size_t)(distance < 0 ? -distance : distance), done = 0;

	while (outline->shown.count && done < wanted && step(outline, place, distance > 0))
		done++;
	return done;
}

struct outline_place outline_last(struct outline *outline)
{
	size_t count = outline->shown.count;

	return count ? (struct outline_place){ count - 1, count_lines(outline, count - 1) - 1 }
		     : (struct outline_place){ 0 };
}

static void toggle_branch(const struct grower *grower, size_t index)
{
	struct outline_entry *entry = grower->entry;
	struct graph_line line = entry->graph.items[index];
	VECTOR(struct graph_line) rest = { 0 };
	size_t end = index + 1;

	while (end < entry->graph.count && entry->graph.items[end].depth > line.depth)
		end++;
	for (; end < entry->graph.count; end++)
		vector_push(&rest, entry->graph.items[end]);
	entry->graph.count = index + 1;
	entry->graph.items[index].is_unfolded = !line.is_unfolded;
	if (!line.is_unfolded)
		add_lines_below(grower, line.node, line.depth + 1);
	vector_for_each(later, &rest)
		vector_push(&entry->graph, *later);
	vector_free(&rest);
}

void outline_toggle(struct outline *outline, struct outline_place place, enum fold fold)
{
	struct outline_entry *entry = outline->shown.items[place.entry];
	const struct outline_entry *end = outline->entries.items + outline->entries.count;
	struct grower grower = { outline, entry, fold == UNFOLDED_WHOLLY };

	if (place.line) {
		if (outline_graph_line(outline, place)->can_fold)
			toggle_branch(&grower, place.line - 1);
		return;
	}
	set_fold(entry, entry->fold == FOLDED ? fold : FOLDED);
	for (struct outline_entry *inner = entry + 1;
	     inner < end && inner->nested.depth > entry->nested.depth; inner++)
		set_fold(inner, entry->fold == UNFOLDED_WHOLLY ? UNFOLDED_WHOLLY : FOLDED);
	list_shown(outline);
}

void outline_fold_all(struct outline *outline, enum fold fold, struct outline_place *place)
{
	const struct outline_entry *selected = outline->shown.items[place->entry];

	vector_for_each(entry, &outline->entries)
		set_fold(entry, fold);
	list_shown(outline);
	*place = (struct outline_place){ 0 };
	while (place->entry + 1 < outline->shown.count &&
	       outline->shown.items[place->entry + 1] <= selected)
		place->entry++;
}
