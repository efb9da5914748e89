/* What /proc says about a recorded process that still runs on this machine. notes may be NULL. */
#pragma once

#include "base/notes.h"
#include "locate/identity.h"

struct running_mapping {
	uint64_t start, end;
	struct mapped_inode file;
	uint64_t name_hash; /* Of the last part of its path. */
};

bool running_mapping_at(int32_t pid, uint64_t address, struct running_mapping *out,
			struct notes *notes);

enum whereabouts {
	PROCESS_GONE, /* Or out of this user's reach. */
	PROCESS_ON_HOST,
	PROCESS_IN_CONTAINER, /* It sees other files or other pids than we do. */
};

/* That it has the file of this path at this address shows that its pid has not been reused. */
enum whereabouts running_whereabouts(int32_t pid, uint64_t address, const char *path,
				     struct notes *notes);
/* The folder that is the process's root, for the caller to free. See file_open(). */
char *running_root(int32_t pid);
/* The pid that the process knows itself by; 0 if it is gone. */
int32_t running_inner_pid(int32_t pid, struct notes *notes);
/* A path that opens the file mapped there even if it is deleted, to be freed; or NULL. */
char *running_mapped_file(int32_t pid, uint64_t address, struct notes *notes);
