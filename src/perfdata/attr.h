#pragma once

#include "base/buffer.h"
#include "base/cursor.h"
#include "perfdata/event.h"

#define ATTR_MIN_SIZE 64
#define ATTR_MAX_SIZE 4096 /* The kernel takes no more than a page. */
#define SOFTWARE_DUMMY 9
#define SOFTWARE_BPF_OUTPUT 10

/* Fields that a short attr lacks are zero; those that a newer kernel added are ignored. */
struct event_attr attr_parse(struct bytes bytes, bool big_endian);

/* The name that perf gives an event whose own name was not recorded. */
void attr_add_name(struct buffer *name, const struct event_attr *attr);
