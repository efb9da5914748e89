/* Names as people write them, each worked out once. Any thread may ask. Zeroed means empty. */
#pragma once

#include <pthread.h>

#include "base/arena.h"
#include "base/table.h"
#include "image/demangle.h"

struct demangled_names {
	pthread_mutex_t lock;
	struct table by_mangled;
	struct arena arena;
};

/* mangled itself if it cannot be demangled. Anything else lasts until demangled_names_free(). */
const char *demangled_names_get(struct demangled_names *names, const char *mangled,
				enum demangling style);
/* Gives another name for the caller to free, or NULL if this one stands. */
typedef char *name_speller(const void *context, const char *name, enum demangling style);
/* The same for names that are not just demangled. One table takes only one speller. */
const char *demangled_names_spell(struct demangled_names *names, const char *mangled,
				  enum demangling style, name_speller *spell, const void *context);
void demangled_names_free(struct demangled_names *names);
