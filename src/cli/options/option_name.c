#include "base/strings.h"
#include "cli/options/options.h"

void option_check_name(const char *name)
{
	for (const struct option *option = option_table; option->name; option++) {
		if (string_equals(option->name, name))
			return;
	}
	BUG(must_format("the table of options has no --%s", name));
}

bool option_is(const struct option *option, const char *name)
{
	option_check_name(name);
	return string_equals(option->name, name);
}
