#include "locate/locator.h"

/* symfs may be NULL. */
static void add_root(struct locator *locator, const char *symfs)
{
	if (!symfs)
		return;
	vector_push(&locator->roots, symfs);
	vector_push(&locator->caches, must_format("%s/.debug", symfs));
}

void locator_start(struct locator *locator)
{
	const struct lookup_options *options = locator->options;

	locator->store = options->store ? options->store : image_store_new(0);
	add_root(locator, options->symfs);
	add_root(locator, options->second_symfs);
	if (options->cache)
		vector_push(&locator->caches, must_strdup(options->cache));
}

void locator_free(struct locator *locator)
{
	if (!locator->options->store)
		image_store_free(locator->store);
	vector_for_each(cache, &locator->caches)
		free(*cache);
	vector_free(&locator->caches);
	vector_free(&locator->roots);
}
