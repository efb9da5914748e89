#pragma once

#include "archive/members.h"
#include "base/output.h"

/* Writes a .tar.zst. Every member gets the time given, which a recording's header shows. */
bool archive_write(const struct members *members, int64_t modified_at, unsigned threads,
		   struct output *out, struct error *err);
