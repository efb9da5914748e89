#include "model/report/sort_key.h"

#include <strings.h>

#include "base/buffer.h"

static const struct {
	const char *name, *title;
} keys[KEY_COUNT] = {
	[KEY_CHILDREN] = { "overhead_children", "Children" },
	[KEY_OVERHEAD] = { "overhead", "Overhead" },
	[KEY_OVERHEAD_SYS] = { "overhead_sys", "sys" },
	[KEY_OVERHEAD_US] = { "overhead_us", "usr" },
	[KEY_OVERHEAD_GUEST_SYS] = { "overhead_guest_sys", "guest sys" },
	[KEY_OVERHEAD_GUEST_US] = { "overhead_guest_us", "guest usr" },
	[KEY_SAMPLES] = { "sample", "Samples" },
	[KEY_PERIOD] = { "period", "Period" },
	[KEY_DSO] = { "dso", "Shared Object" },
	[KEY_SYMBOL] = { "symbol", "Symbol" },
	[KEY_SYMBOL_OFFSET] = { "symoff", "Symbol Offset" },
	[KEY_SYMBOL_SIZE] = { "symbol_size", "Symbol size" },
	[KEY_INLINE] = { "inline", "Innermost Function" },
	[KEY_SOURCE_LINE] = { "srcline", "Source:Line" },
	[KEY_SOURCE_FILE] = { "srcfile", "Source File" },
	[KEY_ADDRESS] = { "addr", "Address" },
	[KEY_COMM] = { "comm", "Command" },
	[KEY_PID] = { "pid", "    Pid:Command" },
	[KEY_TGID] = { "tgid", "   Tgid:Command" },
	[KEY_TID] = { "tid", "    Tid:Command" },
	[KEY_CPU] = { "cpu", "CPU" },
	[KEY_PARENT] = { "parent", "Parent symbol" },
	[KEY_TIME] = { "time", "Time" },
	[KEY_UNWIND] = { "unwind", "Unwind" },
	[KEY_TRACE] = { "trace", "Trace output" },
	[KEY_DSO_FROM] = { "dso_from", "Source Shared Object" },
	[KEY_DSO_TO] = { "dso_to", "Target Shared Object" },
	[KEY_SYMBOL_FROM] = { "symbol_from", "Source Symbol" },
	[KEY_SYMBOL_TO] = { "symbol_to", "Target Symbol" },
	[KEY_SOURCE_LINE_FROM] = { "srcline_from", "From Source:Line" },
	[KEY_SOURCE_LINE_TO] = { "srcline_to", "To Source:Line" },
	[KEY_ADDRESS_FROM] = { "addr_from", "Source Address" },
	[KEY_ADDRESS_TO] = { "addr_to", "Target Address" },
	[KEY_MISPREDICT] = { "mispredict", "Branch Mispredicted" },
	[KEY_CYCLES] = { "cycles", "Basic Block Cycles" },
};

const char *key_name(enum sort_key key)
{
	return keys[key].name;
}

const char *key_title(enum sort_key key)
{
	return keys[key].title;
}

bool key_list_has(const struct key_list *list, enum sort_key key)
{
	for (size_t i = 0; i < list->count; i++) {
		if (list->items[i] == key)
			return true;
	}
	return false;
}

void key_list_add(struct key_list *list, enum sort_key key)
{
	if (!key_list_has(list, key))
		list->items[list->count++] = key;
}

void key_list_add_all(struct key_list *list, const struct key_list *more)
{
	for (size_t i = 0; i < more->count; i++)
		key_list_add(list, more->items[i]);
}

/*
 * The first key that starts with the word, unless another is the word; KEY_COUNT if none does.
 * As in perf, `s` is the symbol and `p` the pid rather than a sum.
 */
static enum sort_key find_key(const char *word)
{
	enum sort_key found = KEY_COUNT;

	for (enum sort_key key = 0; key < KEY_COUNT; key++) {
		if (strcasecmp(keys[key].name, word) == 0)
			return key;
		if (strncasecmp(keys[key].name, word, strlen(word)) == 0 &&
		    (found == KEY_COUNT || found == KEY_CHILDREN ||
		     (key_is_sum(found) && !key_is_sum(key))))
			found = key;
	}
	return found;
}

static bool refuse_key(const char *option, const char *word, struct error *err)
{
	AUTO_BUFFER struct buffer names = { 0 };

	for (enum sort_key key = 0; key < KEY_COUNT; key++)
		buffer_format(&names, " %s", keys[key].name);
	return error_usage(err, "--%s: the key '%s' is not supported; choose from:%s", option, word,
			   buffer_string(&names));
}

bool key_list_parse(struct key_list *list, const char *option, const char *text, struct error *err)
{
	AUTO_FREE char *words = must_strdup(text);
	char *rest, *word = strtok_r(words, ", ", &rest);

	if (!word)
		return refuse_key(option, text, err);
	for (; word; word = strtok_r(NULL, ", ", &rest)) {
		enum sort_key key = find_key(word);

		if (key == KEY_COUNT)
			return refuse_key(option, word, err);
		key_list_add(list, key);
	}
	return true;
}

void key_list_require(const struct key_list *list, struct profile_options *options)
{
	if (key_list_has(list, KEY_SOURCE_LINE) || key_list_has(list, KEY_SOURCE_FILE) ||
	    key_list_has(list, KEY_SOURCE_LINE_FROM) || key_list_has(list, KEY_SOURCE_LINE_TO))
		options->detail = MAX(options->detail, NAME_LINE);
	if (key_list_has(list, KEY_INLINE))
		options->detail = NAME_INLINES;
	options->stacks |= key_list_has(list, KEY_PARENT) || key_list_has(list, KEY_UNWIND);
	options->by_cpu |= key_list_has(list, KEY_CPU);
}
