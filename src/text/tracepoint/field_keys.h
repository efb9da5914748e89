/*
 * Sort keys for single fields of tracepoints: [EVENT.]FIELD[/raw], EVENT.* and trace_fields.
 *
 * All of them share one column of the profile, whose text has a line for each key. So a sample's
 * payload is printed once, however many keys there are.
 */
#pragma once

#include "model/report/sort_key.h"

struct field_keys;

/* The caller owns the result, which must outlive its keys. info is not used after the parsing. */
struct field_keys *field_keys_new(const struct recording_info *info);
void field_keys_free(struct field_keys *keys); /* Accepts NULL. */

struct key_maker field_keys_maker(struct field_keys *keys);
