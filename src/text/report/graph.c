#include "text/report/graph.h"

#include "present/branch_label.h"
#include "text/report/table.h"

#define MARGIN "            "
#define TRUNK_INDENT "   "
#define BRANCH_INDENT "          "
#define FLAT_VALUE_INDENT "           "
#define FLAT_FRAME_INDENT "                "

/* A whole stack, for the flat and folded styles. */
struct chain {
	uint64_t period, samples;
	const uint32_t *sites;
	size_t depth, number;
};

struct graph_printer {
	struct buffer *text;
	const struct graph_format *format;
	struct call_tree *tree;
	uint64_t total;
	struct buffer prefix; /* What each line at this depth starts with. */
	struct buffer label;
	VECTOR(struct chain) chains;
};

static uint64_t least_period(const struct graph_format *format, uint64_t whole)
{
	return (uint64_t)((double)whole * (format->threshold / 100));
}

bool report_graph_is_due(const struct graph_format *format, const struct histogram *histogram,
			 const struct row *row)
{
	return format->style != GRAPH_NONE && row->occurrence_count &&
	       (format->style == GRAPH_FRACTAL ||
		row->sums[0].of[SUM_CHILDREN] >=
			least_period(format, histogram->paths.totals[0].period));
}

static void add_value(struct graph_printer *printer, uint64_t period, uint64_t samples,
		      uint64_t whole)
{
	const struct graph_format *format = printer->format;
	double percent = whole ? 100.0 * (double)period / (double)whole : 0;
	bool has_colour = format->has_colour && format->style != GRAPH_FOLDED;

	if (format->value != GRAPH_PERCENT) {
		buffer_add_unsigned(printer->text, format->value == GRAPH_COUNT ? samples : period,
				    0, ' ');
		return;
	}
	report_begin_heat(printer->text, percent, has_colour);
	report_add_percent(printer->text, percent, 0);
	report_end_heat(printer->text, percent, has_colour);
}

static void add_site(struct graph_printer *printer, uint32_t site)
{
	const struct histogram *histogram = printer->tree->histogram;

	buffer_add_name(printer->text, site_label(&histogram->paths.sites.items[site],
						  &histogram->settings, &printer->label));
}

static void start_line(struct graph_printer *printer)
{
	buffer_add(printer->text, printer->prefix.data, printer->prefix.size);
}

/* The first goes on the line that has been started. */
static void add_sites(struct graph_printer *printer, const struct call_node *node, size_t first,
		      size_t end)
{
	for (size_t i = first; i < end; i++) {
		if (i > first)
			start_line(printer);
		add_site(printer, node->sites[i]);
		if (node->branches && printer->format->notes_branches)
			site_branches_add_note(printer->text, &node->branches[i]);
		buffer_add_char(printer->text, '\n');
	}
}

static void start_branch(struct graph_printer *printer, const struct call_node *node,
			 uint64_t whole, bool is_last)
{
	start_line(printer);
	buffer_add_text(printer->text, is_last ? " --" : "|--");
	add_value(printer, node->period, node->samples, whole);
	buffer_add_text(printer->text, "--");
}

/* What the shares of a node's children are taken of. */
static uint64_t whole_below(const struct graph_printer *printer, const struct call_node *node)
{
	return printer->format->style == GRAPH_FRACTAL ? node->period - node->own_period
						       : printer->total;
}

static size_t count_heavy_children(const struct graph_printer *printer,
				   const struct call_node *node)
{
	uint64_t least = least_period(printer->format, whole_below(printer, node));
	size_t count = 0;

	while (count < node->child_count && node->children[count].period >= least)
		count++;
	return count;
}

static size_t up_to_limit(const struct graph_printer *printer, size_t count)
{
	return printer->format->limit ? (size_t)MIN(count, printer->format->limit) : count;
}

static void print_branches(struct graph_printer *printer, const struct call_node *node,
			   uint64_t whole)
{
	size_t count = count_heavy_children(printer, node), prefix_size = printer->prefix.size;
	bool shows_rest = printer->format->style == GRAPH_FRACTAL;
	struct call_node rest = { .period = whole, .samples = node->samples };

	if (whole != node->period)
		rest.samples -= node->own_samples;
	for (size_t i = 0; i < up_to_limit(printer, count); i++) {
		struct call_node *child = &node->children[i];
		bool is_last;

		rest.period -= child->period;
		rest.samples -= child->samples;
		is_last = i + 1 == count && !(shows_rest && rest.period);
		call_tree_open(printer->tree, child);
		start_line(printer);
		buffer_add_text(printer->text, "|" BRANCH_INDENT "\n");
		start_branch(printer, child, whole, is_last);
		buffer_add_text(&printer->prefix, is_last ? " " BRANCH_INDENT : "|" BRANCH_INDENT);
		add_sites(printer, child, 0, child->site_count);
		print_branches(printer, child, whole_below(printer, child));
		printer->prefix.size = prefix_size;
	}
	if (shows_rest && count && rest.period) {
		start_branch(printer, &rest, whole, true);
		buffer_add_text(printer->text, "[...]\n");
	}
}

/* The frames that all of the row's stacks start with need no share. */
static void print_trunk(struct graph_printer *printer, struct call_node *trunk)
{
	const struct call_tree *tree = printer->tree;
	size_t first =
		printer->format->skips_own_name &&
		call_tree_site(tree, trunk, 0)->level->function == tree->row->site.level->function;

	call_tree_open(printer->tree, trunk);
	if (first < trunk->site_count) {
		buffer_add_text(printer->text, MARGIN "|\n" MARGIN "---");
		buffer_add_text(&printer->prefix, TRUNK_INDENT);
		add_sites(printer, trunk, first,
			  first + up_to_limit(printer, trunk->site_count - first));
	}
	print_branches(printer, trunk,
		       printer->format->style == GRAPH_FRACTAL ? trunk->period : printer->total);
}

static void print_tree(struct graph_printer *printer)
{
	struct call_node *root = &printer->tree->root;
	size_t start = printer->text->size;

	buffer_add_text(&printer->prefix, MARGIN);
	if (count_heavy_children(printer, root) == 1 && root->children[0].period == root->period)
		print_trunk(printer, &root->children[0]);
	else
		print_branches(printer, root, whole_below(printer, root));
	if (printer->text->size > start)
		buffer_add_char(printer->text, '\n');
}

static void find_chains(struct graph_printer *printer, const struct call_node *parent, size_t depth)
{
	size_t count = count_heavy_children(printer, parent);

	for (struct call_node *node = parent->children; count--; node++) {
		call_tree_open(printer->tree, node);
		/* A node's sites lie in a path that runs through all the nodes above it. */
		if (node->own_samples &&
		    node->own_period >= least_period(printer->format, printer->total))
			vector_push(&printer->chains,
				    (struct chain){ node->own_period, node->own_samples,
						    node->sites - depth, depth + node->site_count,
						    printer->chains.count });
		find_chains(printer, node, depth + node->site_count);
	}
}

static int compare_chains(const void *first, const void *second)
{
	const struct chain *a = first, *b = second;

	return a->period != b->period ? COMPARE(b->period, a->period)
				      : COMPARE(a->number, b->number);
}

static void print_chain(struct graph_printer *printer, const struct chain *chain)
{
	bool is_flat = printer->format->style == GRAPH_FLAT;

	buffer_add_text(printer->text, is_flat ? FLAT_VALUE_INDENT : "");
	add_value(printer, chain->period, chain->samples, printer->total);
	for (size_t i = 0; i < chain->depth; i++) {
		buffer_add_text(printer->text, is_flat ? "\n" FLAT_FRAME_INDENT
					       : i     ? printer->format->separator
						       : " ");
		add_site(printer, chain->sites[i]);
	}
	buffer_add_text(printer->text, is_flat ? "\n\n" : "\n");
}

static void print_chains(struct graph_printer *printer)
{
	find_chains(printer, &printer->tree->root, 0);
	vector_sort(&printer->chains, compare_chains);
	for (size_t i = 0; i < up_to_limit(printer, printer->chains.count); i++)
		print_chain(printer, &printer->chains.items[i]);
}

void report_graph_print(struct buffer *text, const struct graph_format *format,
			struct call_tree *tree)
{
	struct graph_printer printer = { .text = text,
					 .format = format,
					 .tree = tree,
					 .total = tree->histogram->paths.totals[0].period };

	if (format->style == GRAPH_FLAT || format->style == GRAPH_FOLDED)
		print_chains(&printer);
	else
		print_tree(&printer);
	buffer_free(&printer.prefix);
	buffer_free(&printer.label);
	vector_free(&printer.chains);
}
