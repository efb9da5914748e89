#include "model/listing/function_choice.h"

#include "image/code/found_functions.h"
#include "image/demangle.h"
#include "locate/binary_set.h"

#define SUGGESTION_COUNT 3
/* Only the start of a name is compared, as that takes the square of its length. */
#define MAX_COMPARED_LENGTH 128

struct suggestion {
	uint64_t distance;
	size_t rank;
	const char *name;
};

static void choose(struct function_choice *choice, struct binary *binary,
		   const struct symbol *symbol)
{
	vector_push(&choice->requests,
		    (struct listing_request){ .binary = binary, .symbol = symbol });
}

/* Whether one is the other with a parameter list. */
static bool adds_parameters(const char *longer, const char *shorter)
{
	return string_starts_with(longer, shorter) && longer[strlen(shorter)] == '(';
}

/* A C function has no other overload, so any parameters will do. */
static bool is_overload(const char *mangled, const char *name)
{
	AUTO_FREE char *full = demangle(mangled, DEMANGLE_FULL);

	return !full || strstr(full, name);
}

static bool is_called(struct binary *binary, const char *mangled, const char *name)
{
	const char *shown = binary_display_name(binary, mangled);

	return string_equals(shown, name) || string_equals(mangled, name) ||
	       adds_parameters(shown, name) ||
	       (adds_parameters(name, shown) && is_overload(mangled, name));
}

/* By binary: the samples in it, or only those without a name. The caller frees the result. */
static uint64_t *count_samples(const struct annotator *annotator, bool only_unnamed)
{
	const struct profile *profile = annotator->profile;
	uint64_t *counts = must_zalloc(annotator->profile->binaries.count, sizeof(*counts));

	vector_for_each(tally, &profile->tallies) {
		const struct location *leaf = &profile->locations.items[tally->leaf];

		if (!tally->is_filtered &&
		    !(only_unnamed && leaf->symbol && !leaf->symbol->function->is_found))
			counts[leaf->binary->id] += tally->samples;
	}
	return counts;
}

static struct binary *binary_at(const struct annotator *annotator, size_t index)
{
	return annotator->binaries->by_id.items[index];
}

/* The name's last word, or "" for operators, destructors and lambdas, which mangling respells. */
static char *mangled_part(const char *name)
{
	AUTO_FREE char *plain = must_strndup(name, strcspn(name, "<("));
	const char *colon = strrchr(plain, ':'), *word = colon ? colon + 1 : plain;

	return must_strdup(strpbrk(word, "~{[ ") || string_starts_with(word, "operator") ? ""
											 : word);
}

static void choose_found(struct binary *binary, const char *name, struct function_choice *choice)
{
	const struct symbol *symbol =
		string_starts_with(name, FOUND_FUNCTION_PREFIX)
			? binary_function_at(
				  binary, strtoull(name + strlen(FOUND_FUNCTION_PREFIX), NULL, 16))
			: NULL;

	if (symbol && symbol->is_found && string_equals(symbol->name, name))
		choose(choice, binary, symbol);
}

/* Demangling every symbol would be slow, so only those that contain a part of the name are. */
static void choose_unsampled(const struct annotator *annotator, const char *name,
			     struct function_choice *choice)
{
	AUTO_FREE uint64_t *counts = count_samples(annotator, false);
	AUTO_FREE char *part = mangled_part(name);

	for (size_t i = 0; i < annotator->profile->binaries.count; i++) {
		struct binary *binary = binary_at(annotator, i);

		if (!counts[i])
			continue;
		choose_found(binary, name, choice);
		vector_for_each(symbol, &binary_symbols(binary)->symbols) {
			if (strstr(symbol->name, part) && is_called(binary, symbol->name, name))
				choose(choice, binary, symbol);
		}
	}
}

static bool has_samples_inlined_from(const struct annotator *annotator,
				     const struct sampled_function *host, const char *name)
{
	struct binary *binary = host->binary;
	struct source_chain chain;

	vector_for_each(tally, &host->own) {
		binary_source_chain(binary,
				    annotator->profile->locations.items[(*tally)->leaf].address,
				    &chain);
		for (size_t i = 0; i + 1 < chain.count; i++) {
			if (chain.frames[i].function &&
			    is_called(binary, chain.frames[i].function, name))
				return true;
		}
	}
	return false;
}

static void choose_hosts(const struct annotator *annotator, const char *name,
			 struct function_choice *choice)
{
	vector_for_each(sampled, &annotator->hottest) {
		if (has_samples_inlined_from(annotator, *sampled, name))
			choose(choice, (*sampled)->binary, (*sampled)->symbol);
	}
	if (choice->requests.count)
		notes_add(annotator->options.notes,
			  "%s was inlined, so the functions that hold its samples are shown", name);
}

static int compare_suggestions(const void *left, const void *right)
{
	const struct suggestion *a = left, *b = right;

	return a->distance != b->distance ? COMPARE(a->distance, b->distance)
					  : COMPARE(a->rank, b->rank);
}

/* The name in another scope is nearest, then one that holds it. */
static uint64_t name_distance(const char *wanted, const char *other)
{
	AUTO_FREE char *start = must_strndup(other, MAX_COMPARED_LENGTH);
	AUTO_FREE char *in_scope = must_format("::%s", wanted);

	if (string_ends_with(other, in_scope))
		return 0;
	return strstr(other, wanted) ? 1 : 1 + string_distance(wanted, start);
}

static void add_nearest_names(struct buffer *out, const struct annotator *annotator,
			      const char *name)
{
	AUTO_FREE char *wanted = must_strndup(name, MAX_COMPARED_LENGTH);
	VECTOR(struct suggestion) all = { 0 };
	struct string_set given = { 0 };
	size_t count = 0;

	vector_for_each(sampled, &annotator->hottest) {
		const char *other = (*sampled)->function->name;
		struct suggestion next = { name_distance(wanted, other), all.count, other };

		vector_push(&all, next);
	}
	vector_sort(&all, compare_suggestions);
	for (size_t i = 0; i < all.count && count < SUGGESTION_COUNT; i++) {
		if (!string_set_has(&given, all.items[i].name))
			buffer_format(
				out, "%s%.*s", count++ ? ", " : "; the nearest with samples: ",
				MAX_COMPARED_LENGTH, string_set_add(&given, all.items[i].name));
	}
	string_set_free(&given);
	vector_free(&all);
}

char *function_choice_unnamed_remedy(const struct annotator *annotator)
{
	AUTO_FREE uint64_t *counts = count_samples(annotator, true);
	struct binary *worst = NULL, *kernel = NULL;
	uint64_t most = 0;

	for (size_t i = 0; i < annotator->profile->binaries.count; i++) {
		struct binary *binary = binary_at(annotator, i);

		if (counts[i] && binary_is_kernel(binary))
			kernel = binary;
		if (counts[i] > most && binary->identity.kind == BINARY_FILE) {
			worst = binary;
			most = counts[i];
		}
	}
	if (!worst)
		return kernel ? must_strdup("the kernel is missing: give its vmlinux with -k")
			      : NULL;
	if (binary_status(worst) == BINARY_FOUND)
		return must_format(
			"%s is stripped: put its debug file or an unstripped copy under --symfs%s",
			worst->identity.path,
			worst->set->options.finds_functions ? "" : ", or add --find-functions");
	return must_format("%s is missing: put the build that was recorded under --symfs",
			   worst->identity.path);
}

static bool has_samples(const struct annotator *annotator)
{
	for (size_t i = 0; i < annotator->event_count; i++) {
		if (annotator->totals[i].samples)
			return true;
	}
	return false;
}

static bool explain_absence(const struct annotator *annotator, const char *name, struct error *err)
{
	AUTO_FREE char *remedy = function_choice_unnamed_remedy(annotator);
	AUTO_BUFFER struct buffer text = { 0 };

	if (!has_samples(annotator)) {
		buffer_add_text(&text,
				"there are no samples to annotate, or none that pass the filters");
	} else if (name) {
		buffer_format(&text, "no function is called '%.*s'", MAX_COMPARED_LENGTH, name);
		add_nearest_names(&text, annotator, name);
	} else {
		buffer_add_text(&text, "no named function has samples");
	}
	if (remedy)
		buffer_format(&text, "; %s", remedy);
	return error_set(err, ERROR_NO_DATA, "%s: %s", annotator->profile->name,
			 buffer_string(&text));
}

bool function_choice_make(const struct annotator *annotator, const char *name, double least_percent,
			  struct function_choice *out, struct error *err)
{
	*out = (struct function_choice){ 0 };
	vector_for_each(sampled, &annotator->hottest) {
		const struct sampled_function *function = *sampled;

		if (name ? is_called(function->binary, function->symbol->name, name)
			 : 100 * function->share >= least_percent)
			choose(out, function->binary, function->symbol);
	}
	if (!out->requests.count && name)
		choose_unsampled(annotator, name, out);
	if (!out->requests.count && name)
		choose_hosts(annotator, name, out);
	if (!out->requests.count && !name && annotator->hottest.count)
		return error_set(err, ERROR_NO_DATA,
				 "no function has %g%% of the samples; lower --percent-limit",
				 least_percent);
	return out->requests.count || explain_absence(annotator, name, err);
}
