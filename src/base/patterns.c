#include "base/patterns.h"

bool patterns_add(struct patterns *patterns, const char *option, const char *text,
		  struct error *err)
{
	regex_t *pattern = NEW(regex_t);
	int code = regcomp(pattern, text, REG_EXTENDED | REG_NOSUB);
	char reason[100];

	if (code == 0) {
		vector_push(&patterns->all, pattern);
		return true;
	}
	regerror(code, pattern, reason, sizeof(reason));
	free(pattern);
	return error_usage(
		err,
		"--%s: '%s' is not a regular expression (%s); put \\ before a character such as ( or [ to match it",
		option, text, reason);
}

bool patterns_match(const struct patterns *patterns, const char *name)
{
	vector_for_each(pattern, &patterns->all) {
		if (regexec(*pattern, name ?: "[unknown]", 0, NULL, 0) == 0)
			return true;
	}
	return false;
}

void patterns_free(struct patterns *patterns)
{
	vector_for_each(pattern, &patterns->all) {
		regfree(*pattern);
		free(*pattern);
	}
	vector_free(&patterns->all);
}
