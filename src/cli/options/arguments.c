#include "cli/options/arguments.h"

#include <inttypes.h>

#include "cli/options/released_options.h"

struct argument_parser {
	struct arguments *args;
	char **next, **end;
	struct error *err;
};

static bool takes(const struct argument_parser *parser, const struct option *option)
{
	return option->commands & parser->args->command->bit;
}

/* Whether perf has an option of this long name, or else of this letter, that we lack. */
static bool is_unsupported(const struct command *command, const char *name, char letter)
{
	for (const char *word = command->unsupported; word && *word; word += strspn(word, " ")) {
		size_t length = strcspn(word, " /");

		if (name ? strlen(name) == length && strncmp(word, name, length) == 0
			 : word[length] == '/' && word[length + 1] == letter)
			return true;
		word += strcspn(word, " ");
	}
	return false;
}

/* The first of those that starts with prefix, to be freed; or NULL. */
static char *complete_unsupported(const struct command *command, const char *prefix)
{
	for (const char *word = command->unsupported; word && *word; word += strspn(word, " ")) {
		if (string_starts_with(word, prefix))
			return must_strndup(word, strcspn(word, " /"));
		word += strcspn(word, " ");
	}
	return NULL;
}

static bool refuse_unsupported(const struct argument_parser *parser, const char *dashes,
			       const char *name)
{
	return error_usage(parser->err,
			   "%s%s is an option of perf that reperf %s does not support; "
			   "--help lists those that it does",
			   dashes, name, parser->args->command->name);
}

static bool refuse_unknown(const struct argument_parser *parser, const char *name)
{
	const struct option *nearest = NULL;
	bool is_negated = string_starts_with(name, NEGATION);
	const char *plain = is_negated ? name + strlen(NEGATION) : name;
	size_t least = strlen(plain) / 2 + 1;
	AUTO_FREE char *unsupported = complete_unsupported(parser->args->command, plain);

	if (unsupported)
		return refuse_unsupported(parser, "--", unsupported);
	for (const struct option *option = option_table; option->name; option++) {
		size_t distance = string_distance(plain, option->name);

		if (takes(parser, option) && distance < least) {
			least = distance;
			nearest = option;
		}
	}
	if (nearest)
		return error_usage(parser->err, "unknown option --%s; did you mean --%s%s?", name,
				   is_negated ? NEGATION : "", nearest->name);
	return error_usage(parser->err, "unknown option --%s; see reperf %s --help", name,
			   parser->args->command->name);
}

/* The options that start with prefix: their count, and the first two. An exact name wins. */
static size_t match_prefix(const struct argument_parser *parser, const char *prefix,
			   const struct option *found[2])
{
	size_t count = 0;

	for (const struct option *option = option_table; option->name; option++) {
		if (!takes(parser, option) || !string_starts_with(option->name, prefix))
			continue;
		if (string_equals(option->name, prefix)) {
			found[0] = option;
			return 1;
		}
		if (count < 2)
			found[count] = option;
		count++;
	}
	return count;
}

/* False unless the release accepted name. What it meant then, no newer option can take over. */
static bool find_released(const struct argument_parser *parser, const char *name,
			  struct given_option *given)
{
	bool is_negated = string_starts_with(name, NEGATION);
	AUTO_FREE char *whole = released_option_name(parser->args->command,
						     is_negated ? name + strlen(NEGATION) : name);
	const struct option *found[2];

	if (!whole || !match_prefix(parser, whole, found))
		return false;
	given->option = found[0];
	given->is_negated = is_negated;
	return true;
}

static bool find_long(const struct argument_parser *parser, const char *name,
		      struct given_option *given)
{
	const struct option *found[2];
	const char *plain = name;
	size_t count;

	if (find_released(parser, name, given))
		return true;
	count = match_prefix(parser, name, found);
	if (!count && string_starts_with(name, NEGATION)) {
		plain += strlen(NEGATION);
		given->is_negated = true;
		count = match_prefix(parser, plain, found);
	}
	if (is_unsupported(parser->args->command, name, 0) ||
	    is_unsupported(parser->args->command, plain, 0))
		return refuse_unsupported(parser, "--", name);
	if (!count)
		return refuse_unknown(parser, name);
	if (count > 1)
		return error_usage(parser->err, "--%s could be --%s or --%s; spell it out", name,
				   found[0]->name, found[1]->name);
	given->option = found[0];
	return true;
}

/* perf's DIR,LAYOUT. We search in both layouts anyway. */
static const char *strip_symfs_layout(struct arguments *args, const char *value)
{
	if (!string_ends_with(value, ",flat") && !string_ends_with(value, ",hierarchy"))
		return value;
	return arena_strndup(&args->default_values, value, (size_t)(strrchr(value, ',') - value));
}

/* --no-comms takes back every earlier --comms. */
static void forget_values(struct arguments *args, const struct option *option)
{
	vector_for_each(given, &args->options) {
		if (given->option == option)
			*given = (struct given_option){ .option = option, .is_negated = true };
	}
}

void arguments_add(struct arguments *args, struct given_option given)
{
	if (given.value && option_is(given.option, "symfs"))
		given.value = strip_symfs_layout(args, given.value);
	if (given.is_negated)
		forget_values(args, given.option);
	vector_push(&args->options, given);
}

/* given.value is what was attached to the option, if anything. */
static bool add_option(struct argument_parser *parser, struct given_option given)
{
	enum option_form form = given.is_negated ? OPTION_FLAG : given.option->form;
	bool has_next = parser->next < parser->end;

	if (form == OPTION_FLAG && given.value)
		return error_usage(parser->err, "--%s%s takes no value",
				   given.is_negated ? NEGATION : "", given.option->name);
	if (form == OPTION_VALUE && !given.value && !has_next)
		return error_usage(parser->err, "--%s needs a value: %s", given.option->name,
				   given.option->value_name);
	if (form != OPTION_FLAG && !given.value && has_next &&
	    (form == OPTION_VALUE || parser->next[0][0] != '-'))
		given.value = *parser->next++;
	arguments_add(parser->args, given);
	return true;
}

static bool parse_long(struct argument_parser *parser, const char *word)
{
	const char *equals = strchr(word, '=');
	AUTO_FREE char *name = must_strndup(word, strcspn(word, "="));
	struct given_option given = { .value = equals ? equals + 1 : NULL };

	return find_long(parser, name, &given) && add_option(parser, given);
}

static bool parse_letters(struct argument_parser *parser, const char *letters)
{
	for (; *letters; letters++) {
		const struct option *option = option_table;
		const char name[] = { *letters, '\0' };

		while (option->name && !(option->letter == *letters && takes(parser, option)))
			option++;
		if (!option->name && is_unsupported(parser->args->command, NULL, *letters))
			return refuse_unsupported(parser, "-", name);
		if (!option->name)
			return error_usage(parser->err, "unknown option -%s; see reperf %s --help",
					   name, parser->args->command->name);
		if (option->form != OPTION_FLAG && letters[1])
			return add_option(parser, (struct given_option){ .option = option,
									 .value = letters + 1 });
		if (!add_option(parser, (struct given_option){ .option = option }))
			return false;
	}
	return true;
}

bool arguments_parse(const struct command *command, int argc, char **argv, struct arguments *out,
		     struct error *err)
{
	struct argument_parser parser = { out, argv, argv + argc, err };
	bool options_ended = false;

	*out = (struct arguments){ .command = command };
	while (parser.next < parser.end) {
		const char *word = *parser.next++;

		if (options_ended || word[0] != '-' || !word[1]) {
			vector_push(&out->operands, word);
			options_ended = options_ended ||
					(command->ends_options && command->ends_options(out));
		} else if (string_equals(word, "--")) {
			options_ended = true;
		} else if (word[1] == '-' ? !parse_long(&parser, word + 2)
					  : !parse_letters(&parser, word + 1)) {
			return false;
		}
	}
	if (out->operands.count && !command->operands)
		return error_usage(err,
				   "unexpected argument '%s'; a recording is named with -i FILE",
				   out->operands.items[0]);
	return true;
}

void arguments_free(struct arguments *args)
{
	vector_free(&args->options);
	vector_free(&args->operands);
	arena_free(&args->default_values);
}

const struct given_option *arguments_find(const struct arguments *args, const char *name)
{
	const struct given_option *last = NULL;

	option_check_name(name);
	vector_for_each(given, &args->options) {
		if (string_equals(given->option->name, name))
			last = given;
	}
	return last;
}

bool arguments_flag(const struct arguments *args, const char *name, bool otherwise)
{
	const struct given_option *given = arguments_find(args, name);

	return given ? !given->is_negated : otherwise;
}

const char *arguments_value(const struct arguments *args, const char *name, const char *otherwise)
{
	const struct given_option *given = arguments_find(args, name);

	return given && given->value ? given->value : otherwise;
}

const char *arguments_next_value(const struct arguments *args, const char *name, size_t *position)
{
	option_check_name(name);
	while (*position < args->options.count) {
		const struct given_option *given = &args->options.items[(*position)++];

		if (given->value && string_equals(given->option->name, name))
			return given->value;
	}
	return NULL;
}

bool arguments_number(const struct arguments *args, const char *name, uint64_t least, uint64_t most,
		      uint64_t *value, struct error *err)
{
	const char *text = arguments_value(args, name, NULL);

	if (text && (!string_to_number(text, value) || *value < least || *value > most))
		return error_usage(err,
				   "--%s takes a number from %" PRIu64 " to %" PRIu64 ", not '%s'",
				   name, least, most, text);
	return true;
}

bool arguments_percent(const struct arguments *args, const char *name, double *value,
		       struct error *err)
{
	const char *text = arguments_value(args, name, NULL);
	char *end;

	if (!text)
		return true;
	*value = strtod(text, &end);
	if (end == text || (*end && !string_equals(end, "%")) || !(*value >= 0 && *value <= 100))
		return error_usage(err, "--%s takes a percentage from 0 to 100, not '%s'", name,
				   text);
	return true;
}
