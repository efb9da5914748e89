#include "export/html_listings.h"

#include "model/listing/line_view.h"

/* These keep the page small enough to send. */
#define MAX_FUNCTIONS 60
#define MAX_CODE_SIZE ((uint64_t)512 << 10)

struct requests {
	struct listing_request items[2 * MAX_FUNCTIONS];
	uint32_t labels[2 * MAX_FUNCTIONS];
	size_t count;
};

/* Those without code, such as a kernel's, get only the reason, and must not crowd out the rest. */
static void choose_functions(const struct annotator *annotator, const struct labels *labels,
			     const struct profile_event *only, struct requests *requests)
{
	size_t with_code = 0, without_code = 0;
	uint64_t room = MAX_CODE_SIZE;

	vector_for_each(hot, &annotator->hottest) {
		const struct symbol *symbol = (*hot)->symbol;
		uint32_t label = labels->of_function[(*hot)->function->id];

		if (with_code == MAX_FUNCTIONS)
			return;
		if (symbol->end - symbol->start > room ||
		    (only && !(*hot)->costs[only->id].samples))
			continue;
		if (binary_code((*hot)->binary, symbol->start).size) {
			room -= symbol->end - symbol->start;
			with_code++;
		} else if (without_code++ >= MAX_FUNCTIONS) {
			continue;
		}
		requests->labels[requests->count] = label;
		requests->items[requests->count++] =
			(struct listing_request){ .binary = (*hot)->binary, .symbol = symbol };
	}
}

/* A period for each event, or just 0 where nothing was sampled, as on most rows. */
static void write_costs(struct json *json, const struct listing *listing, const struct cost *costs)
{
	size_t count = listing->annotator->event_count;
	uint64_t samples = 0;

	for (size_t i = 0; costs && i < count; i++)
		samples += costs[i].samples;
	if (!samples) {
		json_unsigned(json, 0);
		return;
	}
	json_open(json, '[');
	for (size_t i = 0; i < count; i++)
		json_unsigned(json, costs[i].period);
	json_close(json, ']');
}

/* Unlike in a name, a tab here is white space. */
static void write_code(struct json *json, const char *code)
{
	AUTO_BUFFER struct buffer text = { 0 };
	const size_t tab_width = 4;

	for (const char *c = code ?: ""; *c; c++) {
		if (*c == '\t')
			buffer_add_repeated(&text, ' ', tab_width - text.size % tab_width);
		else
			buffer_add_char(&text, *c);
	}
	json_string(json, code ? buffer_string(&text) : NULL);
}

/* Each is [costs, address, text, "file:line"]; the last only where it changes. */
static void write_assembly(struct json *json, const struct listing *listing)
{
	const struct source_frame *previous = NULL;

	json_open(json_key(json, "assembly"), '[');
	vector_for_each(instruction, &listing->instructions) {
		const struct source_frame *source =
			instruction->frame_count
				? &instruction->frames[instruction->frame_count - 1]
				: NULL;

		json_open(json, '[');
		write_costs(json, listing, instruction->costs);
		json_address(json, instruction->address);
		write_code(json, instruction->text);
		if (source && source->file &&
		    (!previous || previous->line != source->line ||
		     !string_equals(previous->file, source->file))) {
			AUTO_FREE char *place =
				must_format("%s:%u", path_base_name(source->file), source->line);

			json_string(json, place);
			previous = source;
		}
		json_close(json, ']');
	}
	json_close(json, ']');
}

/*
 * Each is [own costs, costs of calls, number, text, file]; the last only where it changes.
 * The totals are not their sum: in a recursion, a sample counts for several lines.
 */
static void write_source(struct json *json, const struct listing *listing, bool with_text)
{
	const char *file = "";
	struct line_view view;
	struct error ignored; /* The page says that there are no lines. */

	json_open(json_key(json, "source"), '[');
	if (line_view_build(listing, &view, &ignored)) {
		vector_for_each(line, &view.lines) {
			json_open(json, '[');
			write_costs(json, listing, line->own);
			write_costs(json, listing, line->calls);
			json_unsigned(json, line->number);
			write_code(json, with_text ? line->text : NULL);
			if (!string_equals(file, line->file ?: "(no line)")) {
				file = line->file ?: "(no line)";
				json_string(json, file);
			}
			json_close(json, ']');
		}
	}
	json_close(json, ']');
	write_costs(json_key(json, "totals"), listing, view.totals);
	line_view_free(&view);
}

/* Otherwise only the page's reader would learn of a mistyped --objdump. */
static void note_if_none(const struct export_job *job, const struct requests *requests)
{
	for (size_t i = 0; i < requests->count; i++) {
		if (requests->items[i].listing)
			return;
	}
	if (requests->count)
		notes_add(job->notes, "the page has no source or assembly: %s",
			  requests->items[0].failure);
}

void html_listings_write(const struct export_job *job, const struct labels *labels,
			 struct json *json)
{
	struct annotator *annotator =
		annotator_new(job->source.profile, job->source.binaries, &job->annotation);
	struct requests requests = { 0 };

	choose_functions(annotator, labels, job->source.event, &requests);
	listing_build_many(annotator, requests.items, requests.count);
	note_if_none(job, &requests);
	json_open(json, '[');
	for (size_t i = 0; i < requests.count; i++) {
		struct listing_request *request = &requests.items[i];

		json_open(json, '{');
		json_unsigned(json_key(json, "label"), requests.labels[i]);
		if (request->listing) {
			write_source(json, request->listing, job->includes_source);
			write_assembly(json, request->listing);
		} else {
			json_string(json_key(json, "failure"), request->failure);
		}
		json_close(json, '}');
		listing_free(request->listing);
		free(request->failure);
	}
	json_close(json, ']');
	annotator_free(annotator);
}
