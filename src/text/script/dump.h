/* -D: a record as its bytes and its fields. */
#pragma once

#include "pipeline/batch.h"

void dump_print(const struct session *session, const struct entry *entry, struct buffer *text);
