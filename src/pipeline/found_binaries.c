#include "pipeline/found_binaries.h"

bool found_binaries_add(struct found_binaries *found, const struct profile *profile,
			const struct session *session)
{
	size_t first_new = found->by_id.count;

	for (size_t i = first_new; i < profile->binaries.count; i++)
		vector_push(&found->by_id,
			    session->binaries->binaries
				    .items[profile->binaries.items[i]->mapped_index]);
	return found->by_id.count > first_new;
}

void found_binaries_free(struct found_binaries *found)
{
	vector_free(&found->by_id);
}
