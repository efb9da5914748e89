#include "locate/identity.h"

#include "base/alloc.h"
#include "base/strings.h"

#define DELETED_SUFFIX " (deleted)"

char *identity_file_path(const struct binary_identity *identity)
{
	char *path = must_strdup(identity->path);

	if (string_ends_with(path, DELETED_SUFFIX))
		path[strlen(path) - strlen(DELETED_SUFFIX)] = '\0';
	return path;
}
