/* The web report: a page, and the profile as JSON for its script. web/profile.js reads that. */
#include "export/assets.h"
#include "export/html/comparison.h"
#include "export/html/listings.h"
#include "export/html/timeline.h"
#include "export/html/tree.h"
#include "pipeline/dimension.h"
#include "present/label_place.h"
#include "present/origin.h"

/* The policy keeps the page from loading or sending anything. */
#define PAGE_START \
	"<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n" \
	"<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n" \
	"<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; " \
	"script-src 'unsafe-inline'; style-src 'unsafe-inline'\">\n<title>reperf</title>\n"

static void write_about(struct html_page *page)
{
	AUTO_FREE char *machines = origin_list(page->profile, ORIGIN_MACHINE);
	AUTO_FREE char *hosts = origin_list(page->profile, ORIGIN_HOST);
	AUTO_FREE char *device = origin_device_line(page->profile);
	AUTO_FREE char *kernels = origin_list(page->profile, ORIGIN_OS_RELEASE);
	struct json *json = &page->json;

	json_string(json_key(json, "title"), page->job->title);
	json_string(json_key(json, "version"), REPERF_VERSION);
	json_string(json_key(json, "machine"), machines);
	json_string(json_key(json, "host"), hosts);
	json_string(json_key(json, "device"), device);
	json_string(json_key(json, "kernel"), kernels);
	json_unsigned(json_key(json, "duration"), profile_duration(page->profile));
}

/* Each is [name, kind, binary], and for a method also its place, which says how it ran. */
static void write_labels(struct html_page *page)
{
	struct json *json = &page->json;

	json_open(json_key(json, "labels"), '[');
	vector_for_each(item, &page->labels.all) {
		const struct label *label = *item;

		json_open(json, '[');
		json_string(json, label->name);
		json_string(json, label_kind_name(label->kind));
		json_string(json, label->function ? label->function->binary->name : "");
		if (label->function && label->function->binary->holds_methods) {
			AUTO_FREE char *place = label_place(label);

			json_string(json, place);
		}
		json_close(json, ']');
	}
	json_close(json, ']');
}

/* Each is [name, host]. */
static void write_recordings(struct html_page *page)
{
	struct json *json = &page->json;

	json_open(json_key(json, "hosts"), '[');
	vector_for_each(host, &page->profile->hosts)
		json_string(json, host_name(*host));
	json_close(json, ']');
	json_open(json_key(json, "recordings"), '[');
	vector_for_each(recording, &page->profile->recordings) {
		json_open(json, '[');
		json_string(json, (*recording)->name);
		json_unsigned(json, (*recording)->host->id);
		json_close(json, ']');
	}
	json_close(json, ']');
}

/* Each is [name, pid, tid, host]. */
static void write_tasks(struct html_page *page)
{
	struct json *json = &page->json;

	json_open(json_key(json, "tasks"), '[');
	vector_for_each(task, &page->profile->tasks) {
		json_open(json, '[');
		json_string(json, (*task)->comm);
		json_signed(json, (*task)->pid);
		json_signed(json, (*task)->tid);
		json_unsigned(json, (*task)->host->id);
		json_close(json, ']');
	}
	json_close(json, ']');
}

/* The state of each of the event's tallies, as an index into the names. */
static void write_states(struct html_page *page, const struct profile_event *event)
{
	struct json *json = &page->json;

	json_open(json_key(json, "stateNames"), '[');
	for (enum thread_state state = 0; state < THREAD_STATE_COUNT; state++)
		json_string(json, thread_state_name(state));
	json_close(json, ']');
	json_open(json_key(json, "states"), '[');
	for_each_tally_of(i, page, event)
		json_unsigned(json, tally_state(page->profile, &page->profile->tallies.items[i]));
	json_close(json, ']');
}

/* Four numbers for each tally: task, node, samples and period; then apart, its recording. */
static void write_event(struct html_page *page, const struct html_tree *tree,
			const struct profile_event *event)
{
	struct json *json = &page->json;

	json_open(json, '{');
	json_string(json_key(json, "name"), event->name);
	json_bool(json_key(json, "countsTime"), event->counts_time);
	if (event->is_thread_time)
		write_states(page, event);
	json_open(json_key(json, "tallies"), '[');
	for_each_tally_of(i, page, event) {
		const struct tally *tally = &page->profile->tallies.items[i];

		json_unsigned(json, tally->task);
		json_unsigned(json, tree->node_of_tally[i]);
		json_unsigned(json, tally->samples);
		json_unsigned(json, tally->period);
	}
	json_close(json, ']');
	if (page->profile->recordings.count > 1) {
		json_open(json_key(json, "recordings"), '[');
		for_each_tally_of(i, page, event)
			json_unsigned(json, page->recording_of_tally[i]);
		json_close(json, ']');
	}
	json_close(json, '}');
}

static void write_diagnosis(struct html_page *page)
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

static void write_data(struct html_page *page)
{
	struct json *json = &page->json;
	AUTO_FREE uint32_t *marks = NULL;
	struct html_tree tree;

	json_open(json, '{');
	write_about(page);
	marks = html_listings_write(page);
	html_tree_build(&tree, page, marks);
	if (page->job->baseline)
		html_baseline_write(&tree, page->job->baseline);
	html_tree_write(&tree);
	write_labels(page);
	html_matching_write(page);
	write_recordings(page);
	write_tasks(page);
	json_open(json_key(json, "events"), '[');
	vector_for_each(event, &page->profile->events)
		write_event(page, &tree, *event);
	json_close(json, ']');
	html_timeline_write(page);
	write_diagnosis(page);
	json_close(json, '}');
	html_tree_free(&tree);
}

static uint64_t recording_key(const struct profile_host *host, const char *name)
{
	return hash_combine((uintptr_t)name, host->id);
}

/* A tally knows its recording only by name, and only if there are several. The caller frees it. */
static uint32_t *find_recordings(const struct profile *profile)
{
	uint32_t *ids = must_zalloc(profile->tallies.count, sizeof(*ids));
	struct table by_name = { 0 };

	vector_for_each(recording, &profile->recordings)
		table_put(&by_name, recording_key((*recording)->host, (*recording)->name),
			  *recording);
	for (size_t i = 0; i < profile->tallies.count; i++) {
		const struct tally *tally = &profile->tallies.items[i];
		const struct profile_recording *recording = table_get(
			&by_name,
			recording_key(profile->tasks.items[tally->task]->host,
				      tally_cell(profile, tally, dimension_recording.name).text));

		ids[i] = recording ? recording->id : 0;
	}
	table_free(&by_name);
	return ids;
}

void html_write(const struct export_job *job)
{
	const struct profile *profile = job->source.profile;
	struct html_page page = { .job = job,
				  .profile = profile,
				  .json = json_to_sink(job->sink),
				  .recording_of_tally = find_recordings(profile) };

	page.json.is_in_html = true;
	labels_init(&page.labels, profile, MATCH_NAME_AND_PLACE);
	buffer_format(page.json.text,
		      PAGE_START "<style>\n%s</style>\n</head>\n<body>\n%s"
				 "<script type=\"application/json\" id=\"data\">",
		      asset_report_style, asset_report_body);
	write_data(&page);
	buffer_format(page.json.text, "</script>\n<script>\n%s</script>\n</body>\n</html>\n",
		      asset_report_script);
	labels_free(&page.labels);
	free(page.recording_of_tally);
}
