/*
 * The files that were found for a profile's binaries. A profile holds names and addresses only;
 * whoever wants the code keeps these beside it, and with them the sessions that they belong to.
 */
#pragma once

#include "pipeline/session.h"
#include "profile/profile.h"

/* Zeroed means empty. */
struct found_binaries {
	VECTOR(struct binary *) by_id;
};

/*
 * To be called each time the profile has taken in a session's samples. Returns whether it now
 * borrows a binary from that session.
 */
bool found_binaries_add(struct found_binaries *found, const struct profile *profile,
			const struct session *session);
void found_binaries_free(struct found_binaries *found);

static inline struct binary *found_binary(const struct found_binaries *found,
					  const struct profile_binary *binary)
{
	return found->by_id.items[binary->id];
}
