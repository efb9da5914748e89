#include "base/parallel.h"
#include "text/annotate/page.h"

/* Bounds the listings that are in memory at once. */
#define FUNCTIONS_PER_ROUND 512

struct annotate_printer {
	const struct annotate_options *options;
	VECTOR(size_t) events; /* Those that have samples. */
	struct listing_request *requests;
	struct buffer texts[FUNCTIONS_PER_ROUND];
	struct string_set failures;
	VECTOR(const char *) failures_in_order;
	size_t shown;
};

static bool add_page(const struct annotate_page *page, struct error *err)
{
	const struct annotate_options *options = page->options;

	if (options->sums_lines)
		annotate_add_line_sums(page);
	if (options->layout == LAYOUT_LINES)
		return annotate_add_lines(page, err);
	if (options->layout == LAYOUT_LABELS)
		annotate_add_labels(page);
	else
		annotate_add_addresses(page);
	return true;
}

static void render(void *context, size_t index, unsigned worker __attribute__((unused)))
{
	struct annotate_printer *printer = context;
	struct listing_request *request = &printer->requests[index];
	size_t step = printer->options->parts_events ? 1 : printer->events.count;
	struct error err;

	for (size_t i = 0; !request->failure && i < printer->events.count; i += step) {
		struct annotate_page page = { request->listing, printer->options,
					      &printer->events.items[i], step,
					      &printer->texts[index] };

		if (!add_page(&page, &err))
			request->failure = must_strdup(err.message);
	}
	listing_free(request->listing);
	request->listing = NULL;
}

static void print_round(struct annotate_printer *printer, struct annotator *annotator, size_t count,
			struct output *out)
{
	listing_build_many(annotator, printer->requests, count);
	parallel_for(annotator->options.threads, count, render, printer);
	for (size_t i = 0; i < count; i++) {
		char *failure = printer->requests[i].failure;

		if (!failure) {
			buffer_add(&out->text, printer->texts[i].data, printer->texts[i].size);
			output_drain(out);
			printer->shown++;
		} else if (!string_set_has(&printer->failures, failure)) {
			vector_push(&printer->failures_in_order,
				    string_set_add(&printer->failures, failure));
		}
		buffer_free(&printer->texts[i]);
		printer->texts[i] = (struct buffer){ 0 };
		free(failure);
	}
}

bool annotate_print(struct annotator *annotator, struct function_choice *choice,
		    const struct annotate_options *options, struct output *out, struct error *err)
{
	struct annotate_printer printer = { .options = options };
	size_t count = choice->requests.count;
	bool ok;

	for (size_t i = 0; i < annotator->event_count; i++) {
		if (annotator->totals[i].samples)
			vector_push(&printer.events, i);
	}
	for (size_t first = 0; first < count; first += FUNCTIONS_PER_ROUND) {
		printer.requests = &choice->requests.items[first];
		print_round(&printer, annotator, MIN(FUNCTIONS_PER_ROUND, count - first), out);
	}
	ok = printer.shown || !printer.failures_in_order.count ||
	     error_set(err, ERROR_NO_DATA, "%s", printer.failures_in_order.items[0]);
	for (size_t i = !ok; i < printer.failures_in_order.count; i++)
		notes_add(annotator->options.notes, "%s", printer.failures_in_order.items[i]);
	vector_free(&printer.events);
	vector_free(&printer.failures_in_order);
	string_set_free(&printer.failures);
	return ok;
}
