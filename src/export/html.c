/* The web report: a page, and the profile as JSON for its script. web/profile.js reads that. */
#include "export/assets.h"
#include "export/format.h"
#include "export/html_listings.h"
#include "model/report/prefix_tree.h"
#include "present/origin.h"

/* The policy keeps the page from loading or sending anything. */
#define PAGE_START \
	"<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n" \
	"<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n" \
	"<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; " \
	"script-src 'unsafe-inline'; style-src 'unsafe-inline'\">\n<title>reperf</title>\n"

struct page {
	const struct export_job *job;
	const struct profile *profile;
	struct json json;
	struct labels labels;
	struct prefix_tree tree; /* Of labels, each path starting with a thread's name. */
	uint32_t *tally_nodes;
	VECTOR(uint32_t) vanished_nodes; /* For each of the baseline's vanished stacks. */
};

static bool is_exported(const struct page *page, const struct tally *tally)
{
	return !page->job->source.event || tally->event == page->job->source.event->id;
}

static uint32_t add_path(struct page *page, const struct tally *tally,
			 const struct label_path *path)
{
	const char *thread = page->profile->tasks.items[tally->task]->comm;
	uint32_t node = prefix_tree_child(&page->tree, PREFIX_ROOT,
					  labels_add_thread(&page->labels, thread));

	vector_for_each(label, &path->ids)
		node = prefix_tree_child(&page->tree, node, *label);
	return node;
}

static void build_tree(struct page *page)
{
	const struct profile *profile = page->profile;
	const struct baseline *baseline = page->job->baseline;
	struct label_path path = { 0 };

	for (size_t i = 0; i < profile->tallies.count; i++) {
		const struct tally *tally = &profile->tallies.items[i];

		if (!is_exported(page, tally))
			continue;
		labels_of_stack(&page->labels, tally->stack, &path);
		page->tally_nodes[i] = add_path(page, tally, &path);
	}
	for (size_t i = 0; baseline && i < baseline->vanished.count; i++) {
		const struct vanished_stack *stack = &baseline->vanished.items[i];

		baseline_label_stack(baseline, stack, &page->labels, &path);
		vector_push(&page->vanished_nodes,
			    add_path(page, &profile->tallies.items[stack->tally], &path));
	}
	vector_free(&path.ids);
}

static void write_about(struct page *page)
{
	AUTO_FREE char *machines = origin_list(page->profile, ORIGIN_MACHINE);
	AUTO_FREE char *hosts = origin_list(page->profile, ORIGIN_HOST);
	AUTO_FREE char *kernels = origin_list(page->profile, ORIGIN_OS_RELEASE);
	struct json *json = &page->json;

	json_string(json_key(json, "title"), page->job->title);
	json_string(json_key(json, "version"), REPERF_VERSION);
	json_string(json_key(json, "machine"), machines);
	json_string(json_key(json, "host"), hosts);
	json_string(json_key(json, "kernel"), kernels);
	json_unsigned(json_key(json, "recordings"), page->profile->recordings.count);
	json_unsigned(json_key(json, "duration"), profile_duration(page->profile));
}

/* Each is [name, kind, binary]. */
static void write_labels(struct page *page)
{
	struct json *json = &page->json;

	json_open(json_key(json, "labels"), '[');
	vector_for_each(item, &page->labels.all) {
		const struct label *label = *item;

		json_open(json, '[');
		json_string(json, label->name);
		json_string(json, label_kind_name(label->kind));
		json_string(json, label->function ? label->function->binary->name : "");
		json_close(json, ']');
	}
	json_close(json, ']');
}

/* For each node but the root: how far back its parent is, and its label. */
static void write_tree(struct page *page)
{
	json_open(json_key(&page->json, "tree"), '[');
	for (size_t i = 1; i < page->tree.nodes.count; i++) {
		json_unsigned(&page->json, i - page->tree.nodes.items[i].parent);
		json_unsigned(&page->json, page->tree.nodes.items[i].key);
	}
	json_close(&page->json, ']');
}

/* Each is [name, pid, tid], and the host if there are several. */
static void write_tasks(struct page *page)
{
	struct json *json = &page->json;

	json_open(json_key(json, "tasks"), '[');
	vector_for_each(task, &page->profile->tasks) {
		json_open(json, '[');
		json_string(json, (*task)->comm);
		json_signed(json, (*task)->pid);
		json_signed(json, (*task)->tid);
		if (page->profile->hosts.count > 1)
			json_string(json, host_name((*task)->host));
		json_close(json, ']');
	}
	json_close(json, ']');
}

/* The state of each of the event's tallies, as an index into the names. */
static void write_states(struct page *page, const struct profile_event *event)
{
	struct json *json = &page->json;

	json_open(json_key(json, "stateNames"), '[');
	for (enum thread_state state = 0; state < THREAD_STATE_COUNT; state++)
		json_string(json, thread_state_name(state));
	json_close(json, ']');
	json_open(json_key(json, "states"), '[');
	vector_for_each(tally, &page->profile->tallies) {
		if (tally->event == event->id && is_exported(page, tally))
			json_unsigned(json, tally_state(page->profile, tally));
	}
	json_close(json, ']');
}

/* Four numbers for each tally: task, node, samples and period. */
static void write_event(struct page *page, const struct profile_event *event)
{
	struct json *json = &page->json;

	json_open(json, '{');
	json_string(json_key(json, "name"), event->name);
	json_bool(json_key(json, "countsTime"), event->counts_time);
	if (event->is_thread_time)
		write_states(page, event);
	json_open(json_key(json, "tallies"), '[');
	for (size_t i = 0; i < page->profile->tallies.count; i++) {
		const struct tally *tally = &page->profile->tallies.items[i];

		if (tally->event != event->id || !is_exported(page, tally))
			continue;
		json_unsigned(json, tally->task);
		json_unsigned(json, page->tally_nodes[i]);
		json_unsigned(json, tally->samples);
		json_unsigned(json, tally->period);
	}
	json_close(json, ']');
	json_close(json, '}');
}

static void write_diagnosis(struct page *page)
{
	struct json *json = &page->json;
	const struct verdict *verdict = page->job->source.verdict;

	json_open(json_key(json, "diagnosis"), '{');
	json_unsigned(json_key(json, "samples"), verdict->counts.samples);
	json_unsigned(json_key(json, "lostSamples"), verdict->counts.lost_samples);
	json_unsigned(json_key(json, "judgedStacks"), verdict->counts.judged_stacks);
	json_unsigned(json_key(json, "wholeStacks"), verdict->counts.whole_stacks);
	json_unsigned(json_key(json, "frames"), verdict->counts.frames);
	json_unsigned(json_key(json, "namedFrames"), verdict->counts.named_frames);
	json_open(json_key(json, "findings"), '[');
	vector_for_each(advice, &verdict->advice) {
		json_open(json, '{');
		json_unsigned(json_key(json, "samples"), advice->samples);
		json_string(json_key(json, "problem"), advice->problem);
		json_string(json_key(json, "remedy"), advice->remedy);
		json_close(json, '}');
	}
	json_close(json, ']');
	json_close(json, '}');
}

static void write_old_weight(struct json *json, uint32_t task, uint32_t node, double weight)
{
	json_unsigned(json, task);
	json_unsigned(json, node);
	json_unsigned(json, 0);
	buffer_format(json_value(json), "%.9g", weight);
}

/* Its tallies are like an event's, on the same tree, but have no counts of samples. */
static void write_baseline(struct page *page, const struct baseline *baseline)
{
	const struct tally *tallies = page->profile->tallies.items;
	struct json *json = &page->json;

	json_open(json_key(json, "baseline"), '{');
	json_string(json_key(json, "name"),
		    baseline->alignment->sides[SIDE_OLD].input.profile->name);
	json_bool(json_key(json, "isRelative"), baseline->is_relative);
	buffer_format(json_value(json_key(json, "scale")), "%.9g", baseline->scale);
	json_open(json_key(json, "tallies"), '[');
	for (size_t i = 0; i < page->profile->tallies.count; i++) {
		if (baseline->weight_of_tally[i] > 0)
			write_old_weight(json, tallies[i].task, page->tally_nodes[i],
					 baseline->weight_of_tally[i]);
	}
	for (size_t i = 0; i < baseline->vanished.count; i++) {
		const struct vanished_stack *stack = &baseline->vanished.items[i];

		write_old_weight(json, tallies[stack->tally].task, page->vanished_nodes.items[i],
				 stack->weight);
	}
	json_close(json, ']');
	json_close(json, '}');
}

static void write_data(struct page *page)
{
	struct json *json = &page->json;

	json_open(json, '{');
	write_about(page);
	write_labels(page);
	write_tree(page);
	write_tasks(page);
	json_open(json_key(json, "events"), '[');
	vector_for_each(event, &page->profile->events)
		write_event(page, *event);
	json_close(json, ']');
	if (page->job->baseline)
		write_baseline(page, page->job->baseline);
	write_diagnosis(page);
	html_listings_write(page->job, &page->labels, json_key(json, "listings"));
	json_close(json, '}');
}

void html_write(const struct export_job *job)
{
	const struct profile *profile = job->source.profile;
	AUTO_FREE uint32_t *tally_nodes = must_zalloc(profile->tallies.count, sizeof(uint32_t));
	struct page page = { .job = job,
			     .profile = profile,
			     .json = json_to_sink(job->sink),
			     .tally_nodes = tally_nodes };

	page.json.is_in_html = true;
	labels_init(&page.labels, profile, MATCH_NAME_AND_PLACE);
	prefix_tree_init(&page.tree);
	build_tree(&page);
	buffer_format(page.json.text,
		      PAGE_START "<style>\n%s</style>\n</head>\n<body>\n%s"
				 "<script type=\"application/json\" id=\"data\">",
		      asset_report_style, asset_report_body);
	write_data(&page);
	buffer_format(page.json.text, "</script>\n<script>\n%s</script>\n</body>\n</html>\n",
		      asset_report_script);
	vector_free(&page.vanished_nodes);
	prefix_tree_free(&page.tree);
	labels_free(&page.labels);
}
