#include "text/compare.h"

#include <inttypes.h>
#include <math.h>

#include "base/json.h"
#include "present/change_words.h"
#include "present/short_name.h"

#define FINDINGS_ON_A_SCREEN 7
#define PATH_WIDTH 60
#define FIGURES_FORMAT "%11s %11s %11s %5s  "

/* On a full screen the largest changes are kept, whichever way they go. */
static bool is_shown(const struct explanation *explanation, const struct finding *finding,
		     bool all_findings)
{
	size_t larger = 0;

	vector_for_each(other, &explanation->findings) {
		double excess =
			fabs(amount_change(&other->amount)) - fabs(amount_change(&finding->amount));

		larger += excess > 0 || (excess == 0 && other < finding);
	}
	return all_findings || larger < FINDINGS_ON_A_SCREEN;
}

static void add_figures(struct buffer *text, const struct explanation *explanation,
			const struct finding *finding, bool is_table)
{
	struct weight_unit unit = weight_unit_of(explanation->alignment);
	struct weight_text part = { "-" };
	double percent;

	if (finding_part(explanation, finding, &percent))
		part = weight_format((struct weight_unit){ .suffix = "%", .size = 1 }, percent);
	buffer_format(text, is_table ? "| %s | %s | %s | %s | " : FIGURES_FORMAT,
		      weight_format_change(unit, amount_change(&finding->amount)).text,
		      weight_format(unit, finding->amount.mean[SIDE_OLD]).text,
		      weight_format(unit, finding->amount.mean[SIDE_NEW]).text, part.text);
}

static void add_where(struct buffer *text, const struct finding *finding, name_writer *add_name)
{
	AUTO_BUFFER struct buffer where = { 0 };

	finding_add_path(&where, finding, PATH_WIDTH);
	if (finding->file)
		buffer_format(&where, " at %s:%" PRIu32, path_base_name(finding->file),
			      finding->line);
	add_name(text, buffer_string(&where));
}

static void add_remarks(struct buffer *text, const struct explanation *explanation,
			bool all_findings, const char *gap)
{
	struct notes remarks = { 0 };

	if (!explanation->findings.count)
		notes_add(&remarks, "%s", explanation_silence(explanation));
	if (!all_findings && explanation->findings.count > FINDINGS_ON_A_SCREEN)
		notes_add(&remarks, "-v lists %zu smaller finding%s too.",
			  explanation->findings.count - FINDINGS_ON_A_SCREEN,
			  explanation->findings.count > FINDINGS_ON_A_SCREEN + 1 ? "s" : "");
	explanation_add_caveats(explanation, &remarks);
	vector_for_each(line, &remarks.lines)
		buffer_format(text, "%s%s\n", line == remarks.lines.items ? "\n" : gap, *line);
	notes_free(&remarks);
}

static void add_short_name(struct buffer *text, const char *name)
{
	AUTO_BUFFER struct buffer folded = { 0 };

	name_fold_arguments(&folded, name, "...");
	buffer_add_name(text, buffer_string(&folded));
}

void compare_print(struct buffer *text, const struct explanation *explanation, bool all_findings)
{
	name_writer *add_name = all_findings ? buffer_add_name : add_short_name;

	buffer_add_text(text, "Total: ");
	explanation_add_total(text, explanation);
	buffer_add_text(text, "\nEvent: ");
	explanation_add_subject(text, explanation, buffer_add_name);
	buffer_add_char(text, '\n');
	if (explanation->findings.count)
		buffer_format(text, "\n" FIGURES_FORMAT "Where it starts\n", "Change", "Old", "New",
			      "Part");
	vector_for_each(finding, &explanation->findings) {
		if (!is_shown(explanation, finding, all_findings))
			continue;
		add_figures(text, explanation, finding, false);
		add_name(text, finding->function->text);
		finding_add_cause(text, finding, add_name);
		buffer_add_text(text, "\n      ");
		add_where(text, finding, buffer_add_name);
		buffer_add_char(text, '\n');
	}
	add_remarks(text, explanation, all_findings, "");
}

/* In a code span nothing is markup. Its fence must be longer than any run of backticks within. */
static void add_code_span(struct buffer *text, const char *name)
{
	size_t fence = 1;

	for (const char *c = name; (c = strchr(c, '`')); c += strspn(c, "`"))
		fence = MAX(fence, strspn(c, "`") + 1);
	buffer_add_repeated(text, '`', fence);
	buffer_add_text(text, fence > 1 || !*name ? " " : "");
	buffer_add_name(text, name);
	buffer_add_text(text, fence > 1 ? " " : "");
	buffer_add_repeated(text, '`', fence);
}

/* A bar ends a table's cell even in a code span, unless it is escaped. */
static void add_code_in_cell(struct buffer *text, const char *name)
{
	AUTO_BUFFER struct buffer span = { 0 };

	add_code_span(&span, name);
	for (const char *c = buffer_string(&span); *c; c++) {
		if (*c == '|')
			buffer_add_char(text, '\\');
		buffer_add_char(text, *c);
	}
}

void compare_print_markdown(struct buffer *text, const struct explanation *explanation,
			    bool all_findings)
{
	buffer_add_text(text, "**Total: ");
	explanation_add_total(text, explanation);
	buffer_add_text(text, "**\n\nEvent: ");
	explanation_add_subject(text, explanation, add_code_span);
	buffer_add_char(text, '\n');
	if (explanation->findings.count)
		buffer_add_text(
			text,
			"\n| Change | Old | New | Part | Where it starts | Path |\n|--:|--:|--:|--:|---|---|\n");
	vector_for_each(finding, &explanation->findings) {
		if (!is_shown(explanation, finding, all_findings))
			continue;
		add_figures(text, explanation, finding, true);
		add_code_in_cell(text, finding->function->text);
		finding_add_cause(text, finding, add_code_in_cell);
		buffer_add_text(text, " | ");
		add_where(text, finding, add_code_in_cell);
		buffer_add_text(text, " |\n");
	}
	add_remarks(text, explanation, all_findings, "\n");
}

static void add_json_name(struct buffer *text, const char *key, const char *name)
{
	buffer_format(text, ", \"%s\": ", key);
	json_add_name(text, name);
}

static void add_json_number(struct buffer *text, const char *key, double number, bool is_known)
{
	if (is_known)
		buffer_format(text, ", \"%s\": %.12g", key, number);
	else
		buffer_format(text, ", \"%s\": null", key);
}

static void add_json_amount(struct buffer *text, const struct amount *amount)
{
	buffer_format(text, "\"old\": %.12g", amount->mean[SIDE_OLD]);
	add_json_number(text, "new", amount->mean[SIDE_NEW], true);
	add_json_number(text, "change", amount_change(amount), true);
}

static void add_json_finding(struct buffer *text, const struct explanation *explanation,
			     const struct finding *finding)
{
	const struct function *function = matched_function(finding->function);
	double percent = 0;
	bool has_part = finding_part(explanation, finding, &percent);

	buffer_add_text(text, "\n    {\"function\": ");
	json_add_name(text, finding->function->text);
	buffer_add_text(text, ", ");
	add_json_amount(text, &finding->amount);
	add_json_number(text, "part", percent, has_part);
	add_json_name(text, "kind", change_kind_name(finding->kind));
	add_json_name(text, "callee", finding->callee ? finding->callee->text : NULL);
	add_json_name(text, "down_to", finding->reached ? finding->reached->text : NULL);
	add_json_name(text, "thread", finding->thread);
	add_json_name(text, "binary", function ? function->binary->name : NULL);
	add_json_name(text, "file", finding->file);
	add_json_number(text, "line", finding->line, finding->file != NULL);
	buffer_add_text(text, ", \"path\": [");
	vector_for_each(name, &finding->path) {
		buffer_add_text(text, name == finding->path.items ? "" : ", ");
		json_add_name(text, (*name)->text);
	}
	buffer_add_text(text, "]}");
}

static void add_json_total(struct buffer *text, const struct total_change *total)
{
	double old = total->amount.mean[SIDE_OLD];

	buffer_add_text(text, "  \"total\": {");
	add_json_amount(text, &total->amount);
	add_json_number(text, "percent", old > 0 ? 100 * amount_change(&total->amount) / old : 0,
			old > 0);
	add_json_number(text, "noise", total->noise, true);
	buffer_format(text, ", \"beyond_noise\": %s},\n",
		      total->is_beyond_noise ? "true" : "false");
}

void compare_print_json(struct buffer *text, const struct explanation *explanation)
{
	const struct alignment *alignment = explanation->alignment;
	struct notes caveats = { 0 };

	buffer_add_text(text, "{\n  \"event\": ");
	json_add_name(text, alignment_event(alignment)->name);
	buffer_format(text, ",\n  \"unit\": \"%s\",\n  \"runs\": {\"old\": %zu, \"new\": %zu},\n",
		      weight_unit_of(alignment).base, alignment->run_counts[SIDE_OLD],
		      alignment->run_counts[SIDE_NEW]);
	add_json_total(text, &explanation->total);
	buffer_add_text(text, "  \"findings\": [");
	vector_for_each(finding, &explanation->findings) {
		buffer_add_text(text, finding == explanation->findings.items ? "" : ",");
		add_json_finding(text, explanation, finding);
	}
	buffer_add_text(text, "\n  ],\n  \"notes\": [");
	explanation_add_caveats(explanation, &caveats);
	vector_for_each(line, &caveats.lines) {
		buffer_add_text(text, line == caveats.lines.items ? "" : ", ");
		json_add_name(text, *line);
	}
	buffer_add_text(text, "]\n}\n");
	notes_free(&caveats);
}
