#include "arch/instruction_set.h"

#include <fnmatch.h>
#include <string.h>

#include "base/alloc.h"

#define MAX_PATTERN_SIZE 32

static bool matches_any(const char *patterns, const char *word)
{
	while (*patterns) {
		size_t length = strcspn(patterns, " ");
		char pattern[MAX_PATTERN_SIZE];

		/* Every pattern starts with a plain letter. */
		if (patterns[0] == word[0] && length < sizeof(pattern)) {
			memcpy(pattern, patterns, length);
			pattern[length] = '\0';
			if (fnmatch(pattern, word, 0) == 0)
				return true;
		}
		patterns += length + (patterns[length] == ' ');
	}
	return false;
}

bool instruction_is_prefix(const struct instruction_set *set, const char *word)
{
	return set->prefixes && matches_any(set->prefixes, word);
}

bool instruction_set_has_styles(const struct instruction_set *set, const char *styles)
{
	AUTO_FREE char *copy = must_strdup(styles);

	for (char *rest = copy; set->styles && rest;) {
		if (!matches_any(set->styles, strsep(&rest, ",")))
			return false;
	}
	return true;
}

enum instruction_kind instruction_classify(const struct instruction_set *set,
					   const struct instruction_words *words)
{
	for (const struct mnemonic_rule *rule = set->rules; rule && rule->mnemonics; rule++) {
		if (matches_any(rule->mnemonics, words->mnemonic) &&
		    (!rule->operands || fnmatch(rule->operands, words->operands, 0) == 0))
			return rule->kind;
	}
	return INSTRUCTION_OTHER;
}
