#include "cli/options/settings.h"

#include <strings.h>
#include <unistd.h>

#include "base/text_file.h"

const struct setting setting_table[] = {
	{ "buildid.dir", "buildid-dir", ~0U, false },
	{ "report.children", "children", FOR_REPORT, false },
	{ "report.group", "group", FOR_REPORT, false },
	{ "report.percent-limit", "percent-limit", FOR_REPORT, false },
	{ "report.sort_order", "sort", FOR_REPORT, false },
	{ "hist.percentage", "percentage", FOR_REPORT | FOR_DIFF, false },
	{ "call-graph.print-type", "call-graph", FOR_REPORT, false },
	{ "call-graph.order", "call-graph", FOR_REPORT, false },
	{ "call-graph.sort-key", "call-graph", FOR_REPORT, false },
	{ "call-graph.threshold", "call-graph", FOR_REPORT, false },
	{ "annotate.objdump", "objdump", ~0U, false },
	{ "annotate.addr2line", "addr2line", ~0U, false },
	{ "annotate.disassembler_style", "disassembler-style", ~0U, false },
	{ "annotate.demangle", "demangle", FOR_ANNOTATE, false },
	{ "annotate.hide_src_code", "source", FOR_ANNOTATE | FOR_REPORT, true },
	{ "annotate.show_nr_samples", "show-nr-samples", FOR_ANNOTATE, false },
	{ "annotate.show_total_period", "show-total-period", FOR_ANNOTATE, false },
	{ "tui.report", "tui", FOR_REPORT, false },
	{ "tui.annotate", "tui", FOR_ANNOTATE, false },
	{ "diff.compute", "compute", FOR_DIFF, false },
	{ "diff.order", "order", FOR_DIFF, false },
	{ 0 },
};

struct settings_reader {
	struct arguments *args;
	const char *path;
	unsigned line_number;
	const char *section;
	size_t added;
};

/* Takes out the quotes, and a comment outside them. */
static char *unquote(char *line)
{
	bool is_quoted = false;
	char *out = line;

	for (const char *in = line; *in && (is_quoted || !strchr("#;", *in)); in++) {
		if (*in == '"')
			is_quoted = !is_quoted;
		else
			*out++ = *in;
	}
	*out = '\0';
	return line;
}

static bool is_one_of(const char *word, const char *const *words)
{
	while (*words && strcasecmp(word, *words) != 0)
		words++;
	return *words != NULL;
}

static bool add_default(struct settings_reader *reader, const struct setting *setting,
			const char *value, struct error *err)
{
	struct arguments *args = reader->args;
	struct given_option given = { .option = option_table, .is_default = true };
	bool is_true = is_one_of(value, (const char *const[]){ "true", "yes", "on", "1", NULL });
	bool is_false = is_one_of(value, (const char *const[]){ "false", "no", "off", "0", NULL });

	while (given.option->name && !(option_is(given.option, setting->option) &&
				       (given.option->commands & args->command->bit)))
		given.option++;
	if (!given.option->name)
		return true;
	if (given.option->form != OPTION_FLAG)
		given.value = arena_strdup(&args->default_values, value);
	else if (is_true || is_false)
		given.is_negated = is_true == setting->is_opposite;
	else
		return error_set(err, ERROR_FORMAT, "%s:%u: %s takes true or false, not '%s'",
				 reader->path, reader->line_number, setting->key, value);
	vector_add(&args->options);
	memmove(&args->options.items[reader->added + 1], &args->options.items[reader->added],
		(args->options.count - 1 - reader->added) * sizeof(given));
	args->options.items[reader->added++] = given;
	return true;
}

static bool read_line(struct settings_reader *reader, char *line, struct error *err)
{
	AUTO_FREE char *key = NULL;
	char *value = string_trim(unquote(line));

	if (value[0] == '[') {
		value[strcspn(value, "]")] = '\0';
		reader->section = string_trim(value + 1);
		return true;
	}
	key = must_format("%s.%s", reader->section, string_trim(strsep(&value, "=")));
	for (const struct setting *setting = setting_table; setting->key; setting++) {
		if (strcasecmp(key, setting->key) == 0 &&
		    (setting->commands & reader->args->command->bit))
			return add_default(reader, setting, value ? string_trim(value) : "true",
					   err);
	}
	return true;
}

static bool read_file(struct settings_reader *reader, const char *path, struct error *err)
{
	struct text_file file;
	bool ok = true;

	if (!path || access(path, R_OK) != 0)
		return true;
	if (!text_file_read(path, &file, err))
		return false;
	*reader = (struct settings_reader){ reader->args, path, 0, "", reader->added };
	for (char *line; ok && (line = text_file_line(&file));) {
		reader->line_number++;
		ok = read_line(reader, line, err);
	}
	text_file_free(&file);
	return ok;
}

bool settings_apply(struct arguments *args, struct error *err)
{
	const char *only = getenv("PERF_CONFIG"), *home = getenv("HOME");
	AUTO_FREE char *own = home ? must_format("%s/.perfconfig", home) : NULL;
	struct settings_reader reader = { .args = args };

	if (only)
		return read_file(&reader, only, err);
	return read_file(&reader, "/etc/perfconfig", err) && read_file(&reader, own, err);
}
