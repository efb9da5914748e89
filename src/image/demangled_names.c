#include "image/demangled_names.h"

#include "base/alloc.h"
#include "base/strings.h"

/* The mangled name is a copy, since the asker's may lie in a file or recording that goes first. */
struct demangled_name {
	const char *mangled, *plain;
	enum demangling style;
};

static bool is_same_question(const void *item, const void *key)
{
	const struct demangled_name *a = item, *b = key;

	return a->style == b->style && string_equals(a->mangled, b->mangled);
}

const char *demangled_names_spell(struct demangled_names *names, const char *mangled,
				  enum demangling style, name_speller *spell, const void *context)
{
	struct demangled_name wanted = { mangled, .style = style }, *known;
	AUTO_FREE char *plain = NULL;
	uint64_t hash = hash_string(mangled);

	pthread_mutex_lock(&names->lock);
	known = table_find(&names->by_mangled, hash, is_same_question, &wanted);
	pthread_mutex_unlock(&names->lock);
	if (known)
		return known->plain;

	plain = spell(context, mangled, style);
	if (!plain)
		return mangled;
	pthread_mutex_lock(&names->lock);
	known = table_find(&names->by_mangled, hash, is_same_question, &wanted);
	if (!known) {
		wanted.mangled = arena_strdup(&names->arena, mangled);
		wanted.plain = arena_strdup(&names->arena, plain);
		known = arena_copy(&names->arena, &wanted, sizeof(wanted));
		table_insert(&names->by_mangled, hash, known);
	}
	pthread_mutex_unlock(&names->lock);
	return known->plain;
}

static char *just_demangle(const void *context __attribute__((unused)), const char *name,
			   enum demangling style)
{
	return demangle(name, style);
}

const char *demangled_names_get(struct demangled_names *names, const char *mangled,
				enum demangling style)
{
	return may_be_mangled(mangled)
		       ? demangled_names_spell(names, mangled, style, just_demangle, NULL)
		       : mangled;
}

void demangled_names_free(struct demangled_names *names)
{
	table_free(&names->by_mangled);
	arena_free(&names->arena);
}
