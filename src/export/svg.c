/* A flame graph that is whole without its script, which adds zoom and search. */
#include <inttypes.h>

#include "base/clock.h"
#include "export/assets.h"
#include "export/format.h"
#include "model/flame.h"
#include "present/label_place.h"
#include "present/origin.h"

/* In pixels. web/svg.js repeats some. */
#define WIDTH 1200
#define MARGIN 12
#define HEADER_HEIGHT 76
#define FOOTER_HEIGHT 34
#define ROW_HEIGHT 17
#define TEXT_BASELINE 12
#define TEXT_INDENT 3
#define CHARACTER_WIDTH 6.7
#define LEGEND_STEP 84

#define GRAPH_WIDTH (WIDTH - 2 * MARGIN)
#define SHORTEST_TEXT 3
#define NARROWEST_WITH_GAP 3
#define SHADE_COUNT 4
/* Frames below this share of the whole are left out: browsers crawl with too many elements. */
#define SMALLEST_SHARE 0.0001
/* The heading says so if more than this share of the stacks lose frames that way. */
#define NOTABLE_OMISSION 0.5
#define ROUNDING_ERROR 1e-9

struct graph {
	const struct export_job *job;
	struct buffer *text;
	struct flame *flame;
	uint64_t total;
	uint32_t max_depth;
	bool omits_frames;
	uint64_t cut_short; /* The weight of the stacks that lose frames. */

	double largest_change; /* Of a differential graph. */
};

/* At most limit characters, the last of which is an ellipsis if the name is cut. */
static void add_xml_name(struct buffer *text, const char *name, size_t limit)
{
	AUTO_BUFFER struct buffer spelled = { 0 };
	size_t length = 0, last_start = 0;

	buffer_add_name(&spelled, name);
	for (const char *c = buffer_string(&spelled); *c; c++) {
		bool starts_character = (*c & 0xc0) != 0x80;

		if (starts_character && length++ == limit) {
			text->size = last_start;
			buffer_add_text(text, "…");
			return;
		}
		if (starts_character)
			last_start = text->size;
		if (string_starts_with(c, "\xef\xbf\xbe") ||
		    string_starts_with(c, "\xef\xbf\xbf")) {
			buffer_add_text(text, "\xef\xbf\xbd"); /* XML forbids U+FFFE and U+FFFF. */
			c += 2;
		} else if (strchr("<>&\"", *c)) {
			buffer_add_text(text, *c == '<'	  ? "&lt;"
					      : *c == '>' ? "&gt;"
					      : *c == '&' ? "&amp;"
							  : "&quot;");
		} else {
			buffer_add_char(text, *c);
		}
	}
}

static double share_of(uint64_t part, uint64_t whole)
{
	return whole ? (double)part / (double)whole : 0;
}

static bool is_drawn(const struct graph *graph, uint32_t node)
{
	return node == FLAME_ROOT ||
	       share_of(graph->flame->nodes.items[node].total, graph->total) >= SMALLEST_SHARE;
}

/* As a share of the old total. If shares are compared, the old weights add up to the new total. */
static double change_of(const struct graph *graph, uint32_t node)
{
	const struct flame_node *nodes = graph->flame->nodes.items;
	double whole = nodes[FLAME_ROOT].old_total > 0 ? nodes[FLAME_ROOT].old_total
						       : (double)MAX(graph->total, 1);
	double change = ((double)nodes[node].total - nodes[node].old_total) / whole;

	return __builtin_fabs(change) < ROUNDING_ERROR ? 0 : change;
}

static void measure(struct graph *graph)
{
	for (uint32_t i = 0; i < graph->flame->nodes.count; i++) {
		if (!is_drawn(graph, i)) {
			graph->omits_frames |= graph->flame->nodes.items[i].total != 0;
			graph->cut_short += graph->flame->nodes.items[i].self;
			continue;
		}
		graph->max_depth = MAX(graph->max_depth, graph->flame->nodes.items[i].depth);
		if (graph->job->baseline)
			graph->largest_change =
				MAX(graph->largest_change, __builtin_fabs(change_of(graph, i)));
	}
}

/* A frame that mostly waits has the colour of that state. */
static const char *class_of(const struct graph *graph, uint32_t node)
{
	return thread_state_name(flame_main_wait(graph->flame, node))
		       ?: label_kind_name(graph->flame->nodes.items[node].label->kind);
}

static void add_class(const struct graph *graph, uint32_t node)
{
	const struct label *label = graph->flame->nodes.items[node].label;
	double change = graph->job->baseline ? change_of(graph, node) : 0;

	if (!graph->job->baseline)
		buffer_format(graph->text, "%s shade%u", class_of(graph, node),
			      (unsigned)(hash_string(label->name) % SHADE_COUNT));
	else if (__builtin_fabs(change) < SMALLEST_SHARE)
		buffer_add_text(graph->text, "same");
	else
		buffer_format(graph->text, "%s shade%u", change > 0 ? "grew" : "shrank",
			      MIN((unsigned)(__builtin_fabs(change) / graph->largest_change *
					     SHADE_COUNT),
				  SHADE_COUNT - 1));
}

static void add_weight(const struct graph *graph, uint64_t weight)
{
	const struct export_job *job = graph->job;

	if (!job->counts_samples && job->source.event->counts_time)
		buffer_format(graph->text, "%.3f ms", (double)weight / NANOSECONDS_PER_MILLISECOND);
	else
		buffer_format(graph->text, "%" PRIu64 " %s%s", weight,
			      job->counts_samples ? "sample" : "event", weight == 1 ? "" : "s");
}

static void add_states(const struct graph *graph, uint32_t node)
{
	const char *separator = "; ";

	for (enum thread_state state = THREAD_RUNNING;
	     graph->flame->states.count && state < THREAD_STATE_COUNT; state++) {
		uint64_t weight = graph->flame->states.items[node].of[state];

		if (!weight)
			continue;
		buffer_format(graph->text, "%s%s ", separator, thread_state_name(state));
		add_weight(graph, weight);
		separator = ", ";
	}
}

/* The name on one line, and what is known of the frame on the next. */
static void add_tooltip(const struct graph *graph, uint32_t index)
{
	const struct flame_node *node = &graph->flame->nodes.items[index];
	const struct function *function = node->label->function;
	struct buffer *text = graph->text;

	buffer_add_text(text, "<title>");
	add_xml_name(text, node->label->name, SIZE_MAX);
	buffer_add_char(text, '\n');
	add_weight(graph, node->total);
	buffer_format(text, ", %.2f%%", 100 * share_of(node->total, graph->total));
	if (graph->job->baseline) {
		buffer_format(text, " (%+.2f%%); was ", 100 * change_of(graph, index));
		add_weight(graph, (uint64_t)(node->old_total * graph->job->baseline->scale + 0.5));
	} else if (function) {
		AUTO_FREE char *place = label_place(node->label);

		buffer_add_text(text, function->is_inlined ? ", inlined in " : ", in ");
		add_xml_name(text, place, SIZE_MAX);
	}
	add_states(graph, index);
	buffer_add_text(text, "</title>");
}

static void add_frame(const struct graph *graph, uint32_t index)
{
	const struct flame_node *node = &graph->flame->nodes.items[index];
	uint32_t row = graph->job->is_reversed ? node->depth : graph->max_depth - node->depth;
	double x = MARGIN + GRAPH_WIDTH * share_of(node->start, graph->total);
	double width = GRAPH_WIDTH * (index ? share_of(node->total, graph->total) : 1);
	double room = (width - 2 * TEXT_INDENT) / CHARACTER_WIDTH;
	unsigned y = HEADER_HEIGHT + row * ROW_HEIGHT;
	struct buffer *text = graph->text;

	buffer_add_text(text, "<g class=\"");
	add_class(graph, index);
	buffer_format(text,
		      "\" data-depth=\"%u\" data-start=\"%" PRIu64 "\" data-weight=\"%" PRIu64
		      "\">",
		      node->depth, node->start, node->total);
	add_tooltip(graph, index);
	buffer_format(text, "<rect x=\"%.2f\" y=\"%u\" width=\"%.2f\" height=\"%u\"/>", x, y,
		      width > NARROWEST_WITH_GAP ? width - 1 : width, ROW_HEIGHT - 1);
	if (room >= SHORTEST_TEXT) {
		buffer_format(text, "<text x=\"%.2f\" y=\"%u\">", x + TEXT_INDENT,
			      y + TEXT_BASELINE);
		add_xml_name(text, node->label->name, (size_t)room);
		buffer_add_text(text, "</text>");
	}
	buffer_add_text(text, "</g>\n");
}

/*
 * A search must also count the frames that are not drawn. A line has a distance from the start of
 * the line before, a weight, and the labels of the frames there; the labels' names follow apart.
 */
static void add_omitted_frames(const struct graph *graph)
{
	const struct flame *flame = graph->flame;
	AUTO_FREE bool *is_used = must_zalloc(flame->labels.all.count, sizeof(bool));
	const struct flame_node *previous = &flame->nodes.items[FLAME_ROOT];
	struct buffer *text = graph->text;

	buffer_add_text(text, "<metadata id=\"omitted\">");
	for (uint32_t i = FLAME_ROOT; (i = flame_next(flame, i, true));) {
		const struct flame_node *node = &flame->nodes.items[i];

		if (is_drawn(graph, i) || !node->total)
			continue;
		if (node->start != previous->start || node->total != previous->total)
			buffer_format(text, "\n%" PRIu64 " %" PRIu64, node->start - previous->start,
				      node->total);
		buffer_add_char(text, ' ');
		buffer_add_unsigned(text, node->label->id, 0, ' ');
		is_used[node->label->id] = true;
		previous = node;
		sink_drain(graph->job->sink);
	}
	buffer_add_text(text, "</metadata>\n<metadata id=\"omitted-names\">");
	vector_for_each(label, &flame->labels.all) {
		add_xml_name(text, is_used[(*label)->id] ? (*label)->name : "", SIZE_MAX);
		buffer_add_char(text, '\n');
	}
	buffer_add_text(text, "</metadata>\n");
}

static void add_legend_entry(struct buffer *text, const char *name, unsigned place)
{
	buffer_format(text,
		      "<g class=\"%s shade2\" transform=\"translate(%u 54)\">"
		      "<rect width=\"11\" height=\"11\"/><text x=\"16\" y=\"10\">%s</text></g>\n",
		      name, MARGIN + place * LEGEND_STEP, name);
}

static void add_legend(const struct graph *graph)
{
	/* The last name is too long to have another after it. */
	static const enum thread_state states[] = { THREAD_RUNNABLE, THREAD_SLEEPING,
						    THREAD_WAITING, THREAD_UNKNOWN,
						    THREAD_UNINTERRUPTIBLE };
	bool is_used[LABEL_KIND_COUNT] = { 0 }, has_state[THREAD_STATE_COUNT] = { 0 };
	unsigned place = 0;

	buffer_add_text(graph->text, "<g id=\"legend\">\n");
	for (uint32_t i = 0; i < graph->flame->nodes.count; i++) {
		enum thread_state state = flame_main_wait(graph->flame, i);

		has_state[state] = true;
		is_used[graph->flame->nodes.items[i].label->kind] |= !state;
	}
	if (graph->job->baseline) {
		add_legend_entry(graph->text, "grew", place++);
		add_legend_entry(graph->text, "shrank", place++);
	}
	for (enum label_kind kind = 0; !graph->job->baseline && kind < LABEL_THREAD; kind++) {
		if (is_used[kind])
			add_legend_entry(graph->text, label_kind_name(kind), place++);
	}
	for (size_t i = 0; !graph->job->baseline && i < ARRAY_SIZE(states); i++) {
		if (has_state[states[i]])
			add_legend_entry(graph->text, thread_state_name(states[i]), place++);
	}
	buffer_add_text(graph->text, "</g>\n");
}

static void add_heading(const struct graph *graph)
{
	const struct export_job *job = graph->job;
	AUTO_FREE char *device = origin_device_line(job->source.profile);
	struct buffer *text = graph->text;

	buffer_format(text, "<text id=\"heading\" x=\"%u\" y=\"24\">", MARGIN);
	add_xml_name(text, job->title, SIZE_MAX);
	buffer_format(text, "</text>\n<text id=\"summary\" x=\"%u\" y=\"43\">", MARGIN);
	if (device) {
		add_xml_name(text, device, SIZE_MAX);
		buffer_add_text(text, "; ");
	}
	add_xml_name(text, job->source.event->name, SIZE_MAX);
	buffer_add_text(text, ": ");
	add_weight(graph, graph->total);
	if (job->is_reversed)
		buffer_add_text(text, "; each function is above its callers");
	if (share_of(graph->cut_short, graph->total) > NOTABLE_OMISSION)
		buffer_format(text, "; %.0f%% ends in frames too narrow to draw",
			      100 * share_of(graph->cut_short, graph->total));
	if (graph->job->baseline) {
		buffer_format(text, "; coloured by the change%s since ",
			      job->baseline->is_relative ? " in share" : "");
		add_xml_name(text, job->baseline->alignment->sides[SIDE_OLD].input.profile->name,
			     SIZE_MAX);
	}
	buffer_add_text(text, "</text>\n");
}

static void add_document(const struct graph *graph)
{
	unsigned height = HEADER_HEIGHT + (graph->max_depth + 1) * ROW_HEIGHT + FOOTER_HEIGHT;
	struct buffer *text = graph->text;
	uint32_t node = FLAME_ROOT;

	buffer_format(text,
		      "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
		      "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%u\" height=\"%u\">\n"
		      "<style><![CDATA[\n%s]]></style>\n"
		      "<rect id=\"background\" width=\"100%%\" height=\"100%%\"/>\n",
		      WIDTH, height, asset_svg_style);
	add_heading(graph);
	add_legend(graph);
	if (graph->omits_frames)
		add_omitted_frames(graph);
	buffer_add_text(text, "<g id=\"frames\">\n");
	do {
		if (is_drawn(graph, node))
			add_frame(graph, node);
		sink_drain(graph->job->sink);
	} while ((node = flame_next(graph->flame, node, is_drawn(graph, node))));
	buffer_format(text,
		      "</g>\n<text id=\"details\" x=\"%u\" y=\"%u\"/>\n"
		      "<script><![CDATA[\n%s]]></script>\n</svg>\n",
		      MARGIN, height - MARGIN, asset_svg_script);
}

void svg_write(const struct export_job *job)
{
	struct flame_options options = {
		.event = job->source.event->id,
		.counts_samples = job->counts_samples,
		/* A rebuilt program often has another name, so a comparison merges the threads. */
		.with_threads = !job->baseline,
		.merges_rare_threads = job->merges_rare_threads,
		.is_reversed = job->is_reversed,
		.matching = job->baseline ? MATCH_STEM : MATCH_NAME_AND_PLACE,
		.baseline = job->baseline,
	};
	struct graph graph = { .job = job,
			       .text = &job->sink->text,
			       .flame = flame_build(job->source.profile, &options) };

	graph.total = graph.flame->nodes.items[FLAME_ROOT].total;
	measure(&graph);
	add_document(&graph);
	flame_free(graph.flame);
}
