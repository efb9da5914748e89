#include "image/folding.h"

#include <ctype.h>

#include "base/strings.h"
#include "image/demangle.h"

bool folding_is_possible(const struct elf_file *elf)
{
	return elf_was_made_by(elf, "LLD ") || elf_was_made_by(elf, "mold ") ||
	       elf_find_section(elf, ".note.gnu.gold-version");
}

size_t mangled_stem_length(const char *name)
{
	/* In a legacy Rust name, dots are part of the path. */
	const char *hash = string_starts_with(name, "_ZN") ? strstr(name, "17h") : NULL;
	const char *from = hash ? hash : name;

	return (size_t)(from - name) + strcspn(from, ".@");
}

bool names_are_of_one_function(const char *a, const char *b)
{
	size_t length = mangled_stem_length(a), differences = 0;

	if (length != mangled_stem_length(b))
		return false;
	for (size_t i = 0; i < length; i++) {
		if (a[i] == b[i])
			continue;
		/* The kinds of a constructor or a destructor are C1, C2, D1 and so on. */
		if (differences++ || !string_starts_with(a, "_Z") || !i ||
		    !strchr("CD", a[i - 1]) || !isdigit((unsigned char)a[i]) ||
		    !isdigit((unsigned char)b[i]) || !strchr("EIB", a[i + 1]))
			return false;
	}
	return true;
}

/* C libraries give a function a weak name, or a reserved one such as __libc_malloc for malloc. */
static bool is_c_alias(const struct symbol *alias, const struct symbol *other)
{
	return !may_be_mangled(alias->name) &&
	       (alias->binding == SYMBOL_WEAK ||
		(alias->name[0] == '_' &&
		 strstr(alias->name, other->name + strspn(other->name, "_"))));
}

bool symbols_seem_folded(const struct symbol *a, const struct symbol *b)
{
	return !a->is_unsized && !b->is_unsized && a->end == b->end && !a->is_ifunc &&
	       !b->is_ifunc && !names_are_of_one_function(a->name, b->name) && !is_c_alias(a, b) &&
	       !is_c_alias(b, a);
}
