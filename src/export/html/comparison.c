#include "export/html/comparison.h"

#include "model/compare/match_name.h"
#include "present/change_words.h"

#define PATH_WIDTH 120

static void write_old_weight(struct json *json, uint32_t node, double weight)
{
	json_unsigned(json, node);
	buffer_format(json_value(json), "%.9g", weight);
}

/* Pairs of a node and what its stack weighed before. */
static void write_old_weights(struct html_tree *tree, const struct baseline *baseline)
{
	struct html_page *page = tree->page;
	struct label_path path = { 0 };

	json_open(json_key(&page->json, "weights"), '[');
	for (size_t i = 0; i < page->profile->tallies.count; i++) {
		if (baseline->weight_of_tally[i] > 0)
			write_old_weight(&page->json, tree->node_of_tally[i],
					 baseline->weight_of_tally[i]);
	}
	vector_for_each(stack, &baseline->vanished) {
		uint32_t node = html_tree_thread(tree, &page->profile->tallies.items[stack->tally]);

		baseline_label_stack(baseline, stack, &page->labels, &path);
		vector_for_each(label, &path.ids)
			node = html_tree_child(tree, node, *label, 0);
		write_old_weight(&page->json, node, stack->weight);
	}
	json_close(&page->json, ']');
	vector_free(&path.ids);
}

/* Writes the words as a member, and empties them. */
static void write_words(struct json *json, const char *key, struct buffer *words)
{
	json_string(json_key(json, key), buffer_string(words));
	words->size = 0;
}

static void write_finding(struct html_page *page, const struct finding *finding,
			  struct weight_unit unit)
{
	const struct function *function = finding->function->functions[SIDE_NEW];
	AUTO_BUFFER struct buffer words = { 0 };
	struct json *json = &page->json;

	json_open(json, '{');
	json_string(json_key(json, "name"), finding->function->text);
	if (function)
		json_unsigned(json_key(json, "label"), page->labels.of_function[function->id]);
	json_string(json_key(json, "old"),
		    weight_format(unit, finding->amount.mean[SIDE_OLD]).text);
	json_string(json_key(json, "new"),
		    weight_format(unit, finding->amount.mean[SIDE_NEW]).text);
	json_string(json_key(json, "change"),
		    weight_format_change(unit, amount_change(&finding->amount)).text);
	finding_add_cause(&words, finding, buffer_add_text);
	write_words(json, "cause", &words);
	finding_add_path(&words, finding, PATH_WIDTH);
	write_words(json, "path", &words);
	if (finding->file)
		buffer_format(&words, "%s:%u", path_base_name(finding->file), finding->line);
	write_words(json, "line", &words);
	json_close(json, '}');
}

/* It has the form that web/compare/words.js gives to the comparison of two stretches. */
static void write_explanation(struct html_page *page, const struct explanation *explanation)
{
	AUTO_BUFFER struct buffer words = { 0 };
	struct json *json = &page->json;
	struct notes caveats = { 0 };

	json_open(json_key(json, "explanation"), '{');
	explanation_add_subject(&words, explanation, buffer_add_text);
	write_words(json, "subject", &words);
	explanation_add_total(&words, explanation);
	write_words(json, "total", &words);
	json_open(json_key(json, "findings"), '[');
	vector_for_each(finding, &explanation->findings)
		write_finding(page, finding, weight_unit_of(explanation->alignment));
	json_close(json, ']');
	if (!explanation->findings.count)
		notes_add(&caveats, "%s", explanation_silence(explanation));
	explanation_add_caveats(explanation, &caveats);
	json_open(json_key(json, "caveats"), '[');
	vector_for_each(line, &caveats.lines)
		json_string(json, *line);
	json_close(json, ']');
	json_close(json, '}');
	notes_free(&caveats);
}

void html_baseline_write(struct html_tree *tree, const struct baseline *baseline)
{
	const struct aligned_side *sides = baseline->alignment->sides;
	struct json *json = &tree->page->json;
	/* If the graph compares shares, so must the findings. */
	struct alignment *of_shares =
		baseline->is_relative
			? alignment_make((struct compared_input[]){ sides[SIDE_OLD].input,
								    sides[SIDE_NEW].input },
					 &(struct alignment_options){ .is_relative = true })
			: NULL;
	struct explanation explanation;

	explanation_make(of_shares ?: baseline->alignment, &explanation);
	json_open(json_key(json, "baseline"), '{');
	json_bool(json_key(json, "isRelative"), baseline->is_relative);
	json_unsigned(json_key(json, "newRuns"), baseline->alignment->run_counts[SIDE_NEW]);
	write_old_weights(tree, baseline);
	write_explanation(tree->page, &explanation);
	json_close(json, '}');
	explanation_free(&explanation);
	alignment_free(of_shares);
}

/* Each label is [is the kernel's, is the runtime's, name]; the last only if it differs. */
void html_matching_write(struct html_page *page)
{
	AUTO_BUFFER struct buffer name = { 0 };
	struct json *json = &page->json;

	json_open(json_key(json, "matching"), '[');
	vector_for_each(label, &page->labels.all) {
		const struct function *function = (*label)->function;

		json_open(json, '[');
		if (function) {
			name.size = 0;
			match_name_add(&name, function);
			json_unsigned(json, binary_kind_is_kernel(function->binary->kind));
			json_unsigned(json, function_is_runtime(function));
			if (!string_equals(buffer_string(&name), (*label)->name))
				json_string(json, buffer_string(&name));
		}
		json_close(json, ']');
	}
	json_close(json, ']');
}
