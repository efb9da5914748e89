#include "export/html/listings.h"

#include "export/html/sources.h"

/* These keep the page small enough to send. */
#define MAX_FUNCTIONS 60
#define MAX_CODE_SIZE ((uint64_t)512 << 10)

struct listing_choice {
	VECTOR(struct listing_request) requests;
	VECTOR(const struct function *) functions; /* One for each request. */
	size_t with_code; /* The first requests. The rest get only a reason. */
};

static void add_request(struct listing_choice *choice, const struct sampled_function *sampled)
{
	vector_push(&choice->requests, (struct listing_request){ .binary = sampled->binary,
								 .symbol = sampled->symbol });
	vector_push(&choice->functions, sampled->function);
}

static bool has_code(const struct sampled_function *sampled)
{
	return binary_code(sampled->binary, sampled->symbol->start).size;
}

static void choose_hottest(const struct annotator *annotator, const struct profile_event *only,
			   struct listing_choice *choice)
{
	uint64_t room = MAX_CODE_SIZE;

	vector_for_each(hot, &annotator->hottest) {
		uint64_t size = (*hot)->symbol->end - (*hot)->symbol->start;

		if (choice->with_code == MAX_FUNCTIONS)
			return;
		if (size > room || (only && !(*hot)->costs[only->id].samples) || !has_code(*hot))
			continue;
		room -= size;
		choice->with_code++;
		add_request(choice, *hot);
	}
}

/* The reason why a binary has no code is the same for all its functions, so one of them is asked.
 */
static void choose_without_code(const struct annotator *annotator, struct listing_choice *choice)
{
	AUTO_FREE bool *is_seen = must_zalloc(annotator->profile->binaries.count, sizeof(bool));

	vector_for_each(symbol, &annotator->profile->symbols) {
		const struct sampled_function *sampled = annotator_symbol(annotator, *symbol);

		if (!is_seen[(*symbol)->binary->id] && !has_code(sampled))
			add_request(choice, sampled);
		is_seen[(*symbol)->binary->id] = true;
	}
}

/* Otherwise only the page's reader would learn of a mistyped --objdump. */
static void note_if_none(const struct export_job *job, const struct listing_choice *choice)
{
	vector_for_each(request, &choice->requests) {
		if (request->listing)
			return;
	}
	if (choice->requests.count)
		notes_add(job->notes, "the page has no source or assembly: %s",
			  choice->requests.items[0].failure);
}

/* Each is [label, reason], or [binary's name, reason] if it holds for all of a binary. */
static void write_failures(struct html_page *page, const struct listing_choice *choice)
{
	struct json *json = &page->json;

	json_open(json_key(json, "failures"), '[');
	for (size_t i = 0; i < choice->requests.count; i++) {
		const struct function *function = choice->functions.items[i];

		if (choice->requests.items[i].listing)
			continue;
		json_open(json, '[');
		if (i < choice->with_code)
			json_unsigned(json, page->labels.of_function[function->id]);
		else
			json_string(json, function->binary->name);
		json_string(json, choice->requests.items[i].failure);
		json_close(json, ']');
	}
	json_close(json, ']');
}

/* Three values for each instruction: its distance from the one before, its text and its chain. */
static void write_listing(struct html_sources *sources, const struct html_function *function)
{
	struct json *json = &sources->page->json;
	uint64_t address = function->listing->symbol->start;

	json_open(json, '{');
	json_unsigned(json_key(json, "label"), function->label);
	json_address(json_key(json, "start"), address);
	json_open(json_key(json, "instructions"), '[');
	vector_for_each(instruction, &function->listing->instructions) {
		json_unsigned(json, instruction->address - address);
		html_write_code(json, instruction->text);
		json_unsigned(json, html_sources_chain(sources, function, instruction));
		address = instruction->address;
	}
	json_close(json, ']');
	json_close(json, '}');
}

static uint32_t *mark_locations(const struct profile *profile,
				const struct html_function *functions, size_t count)
{
	uint32_t *marks = must_zalloc(profile->locations.count, sizeof(*marks));

	for (size_t i = 0; i < profile->locations.count; i++) {
		const struct location *location = &profile->locations.items[i];
		size_t first_mark = 1;

		for (size_t n = 0; location->symbol && n < count; n++) {
			const struct listing *listing = functions[n].listing;
			size_t index =
				location->binary == functions[n].binary &&
						location->symbol->start == listing->symbol->start
					? listing_find(listing, location->address)
					: NO_INSTRUCTION;

			if (index != NO_INSTRUCTION)
				marks[i] = (uint32_t)(first_mark + index);
			first_mark += listing->instructions.count;
		}
	}
	return marks;
}

static const struct profile_binary *binary_row(const struct export_source *source,
					       const struct binary *binary)
{
	size_t id = 0;

	while (source->binaries->by_id.items[id] != binary)
		id++;
	return source->profile->binaries.items[id];
}

static uint32_t *write_listings(struct html_page *page, const struct listing_choice *choice)
{
	struct html_function functions[MAX_FUNCTIONS] = { 0 };
	struct html_sources sources;
	size_t count = 0;

	for (size_t i = 0; i < choice->with_code; i++) {
		const struct listing *listing = choice->requests.items[i].listing;

		if (listing)
			functions[count++] = (struct html_function){
				page->labels.of_function[choice->functions.items[i]->id],
				binary_row(&page->job->source, listing->binary), listing
			};
	}
	html_sources_build(&sources, page, functions, count);
	json_open(json_key(&page->json, "listings"), '[');
	for (size_t i = 0; i < count; i++)
		write_listing(&sources, &functions[i]);
	json_close(&page->json, ']');
	html_sources_write(&sources);
	html_sources_free(&sources);
	return mark_locations(page->profile, functions, count);
}

uint32_t *html_listings_write(struct html_page *page)
{
	const struct export_job *job = page->job;
	struct annotator *annotator =
		annotator_new(page->profile, job->source.binaries, &job->annotation);
	struct listing_choice choice = { 0 };
	uint32_t *marks;

	choose_hottest(annotator, job->source.event, &choice);
	choose_without_code(annotator, &choice);
	listing_build_many(annotator, choice.requests.items, choice.requests.count);
	note_if_none(job, &choice);
	json_open(json_key(&page->json, "code"), '{');
	json_bool(json_key(&page->json, "includesSource"), job->includes_source);
	write_failures(page, &choice);
	marks = write_listings(page, &choice);
	json_close(&page->json, '}');
	vector_for_each(request, &choice.requests) {
		listing_free(request->listing);
		free(request->failure);
	}
	vector_free(&choice.requests);
	vector_free(&choice.functions);
	annotator_free(annotator);
	return marks;
}
