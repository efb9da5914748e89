/* `mem report -D`: a line for each sampled memory access, for other programs to read. */
#pragma once

#include "base/output.h"
#include "pipeline/session.h"

struct access_format {
	const char *separator;
	bool has_physical_address, has_page_size;
	bool hides_unnamed;
};

void accesses_print(struct session *session, const struct access_format *format,
		    struct output *out);
