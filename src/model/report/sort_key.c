#include "model/report/sort_key.h"

#include <limits.h>
#include <strings.h>

#include "model/report/key_groups.h"

/* Two parsed lists and all the sums must fit in one list. */
#define MAX_PARSED_KEYS ((KEY_LIST_CAPACITY - 2 * SUM_KIND_COUNT) / 2)

/* The sums come last so that, as in perf, `s` is the symbol and `p` the pid. */
static const struct key_group *const groups[] = { &code_keys,	&sample_keys, &branch_keys,
						  &memory_keys, &sum_keys,    &memory_sums };

const struct sort_key *key_at(size_t index)
{
	for (size_t i = 0; i < ARRAY_SIZE(groups); i++) {
		if (index < groups[i]->count)
			return &groups[i]->keys[index];
		index -= groups[i]->count;
	}
	return NULL;
}

/* Of the keys that a word fits, the one with the lowest rank gets it: the oldest, then the exact.
 */
static uint64_t claim_rank(const struct sort_key *key, const char *word, bool is_for_column)
{
	bool yields = !key->release && is_for_column && !key->parts;

	return (uint64_t)(key->release ?: UINT_MAX) * 4 + (yields ? 2 : 0) +
	       (strcasecmp(key->name, word) != 0);
}

/* As in perf, a word such as snoop is a breakdown as a column, and otherwise splits the rows. */
static const struct sort_key *find_key(const char *word, bool is_for_column)
{
	const struct sort_key *key, *found = NULL;

	for (size_t i = 0; (key = key_at(i)); i++) {
		if (strncasecmp(key->name, word, strlen(word)) == 0 &&
		    (!found ||
		     claim_rank(key, word, is_for_column) < claim_rank(found, word, is_for_column)))
			found = key;
	}
	return found;
}

const struct sort_key *key_find(const char *word)
{
	return find_key(word, false);
}

const struct sort_key *key_named(const char *name)
{
	const struct sort_key *key = key_find(name);

	if (!key || !string_equals(key->name, name))
		BUG("there is no sort key of this name");
	return key;
}

const struct sort_key *key_of_sum(enum sum_kind sum)
{
	const struct sort_key *key = sum_keys.keys;

	while (key->sum != sum)
		key++;
	return key;
}

bool key_is_collected(const struct sort_key *key, const struct profile *profile)
{
	for (const struct dimension *const *more = key->more_dimensions; more && *more; more++) {
		if (!profile_has_column(profile, (*more)->name))
			return false;
	}
	return !key->dimension || profile_has_column(profile, key->dimension->name);
}

bool key_list_has(const struct key_list *list, const struct sort_key *key)
{
	for (size_t i = 0; i < list->count; i++) {
		if (list->items[i] == key)
			return true;
	}
	return false;
}

void key_list_add(struct key_list *list, const struct sort_key *key)
{
	if (key_list_has(list, key))
		return;
	if (list->count == KEY_LIST_CAPACITY)
		BUG("a list of sort keys is full");
	list->items[list->count++] = key;
}

void key_list_add_all(struct key_list *list, const struct key_list *more)
{
	for (size_t i = 0; i < more->count; i++)
		key_list_add(list, more->items[i]);
}

static bool refuse_key(const char *option, const char *word, struct error *err)
{
	AUTO_BUFFER struct buffer names = { 0 };

	for (size_t i = 0; key_at(i); i++) {
		if (!key_at(i)->parts || key_find(key_at(i)->name) == key_at(i))
			buffer_format(&names, " %s", key_at(i)->name);
	}
	return error_usage(err, "--%s: the key '%s' is not supported; choose from:%s", option, word,
			   buffer_string(&names));
}

bool key_list_parse(struct key_list *list, const char *option, const char *text,
		    const struct key_maker *maker, struct error *err)
{
	AUTO_FREE char *words = must_strdup(text);
	char *rest, *word = strtok_r(words, ", ", &rest);

	if (!word)
		return refuse_key(option, text, err);
	for (; word; word = strtok_r(NULL, ", ", &rest)) {
		const struct sort_key *key = find_key(word, string_equals(option, "fields"));
		bool is_made = maker && (!key || key->release != 1) &&
			       maker->add(maker->context, word, list);

		if (!is_made && !key)
			return refuse_key(option, word, err);
		if (!is_made)
			key_list_add(list, key);
		if (list->count > MAX_PARSED_KEYS)
			return error_usage(err, "--%s takes at most %d keys", option,
					   MAX_PARSED_KEYS);
	}
	return true;
}

const struct sort_key *key_list_needing(const struct key_list *list, unsigned needs)
{
	for (size_t i = 0; i < list->count; i++) {
		if (list->items[i]->needs & needs)
			return list->items[i];
	}
	return NULL;
}

size_t key_list_first_part(const struct key_list *list, const struct sort_key *key)
{
	size_t first = 0;

	for (size_t i = 0; i < list->count && list->items[i] != key; i++)
		first += list->items[i]->parts ? list->items[i]->parts->count : 0;
	return first;
}

bool key_list_is_all(const struct key_list *list, enum key_scope scope)
{
	for (size_t i = 0; i < list->count; i++) {
		if (list->items[i]->scope != scope)
			return false;
	}
	return true;
}

void key_list_require(const struct key_list *list, struct profile_options *options)
{
	if (key_list_needing(list, NEEDS_LINES))
		options->detail |= NAME_LINE;
	if (key_list_needing(list, NEEDS_INLINES))
		options->detail |= NAME_FUNCTIONS;
	options->stacks |= key_list_needing(list, NEEDS_STACKS) != NULL;
	if (key_list_needing(list, NEEDS_BLOCKS))
		options->blocks = options->counts_instructions = true;
	for (size_t i = 0; i < list->count; i++) {
		const struct dimension *const *more = list->items[i]->more_dimensions;

		if (list->items[i]->dimension)
			profile_options_add(options, *list->items[i]->dimension);
		for (; more && *more; more++)
			profile_options_add(options, **more);
	}
}
