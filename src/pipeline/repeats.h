/*
 * Most samples of a -g recording repeat an earlier one, byte for byte. For a consumer that only
 * adds samples up, a worker lets the first through and merely counts the rest. Later it sends one
 * entry that stands for them all, so each distinct chain is resolved twice and not thousands of
 * times.
 *
 * The first always goes out in its place, so ids follow first appearance for any thread count.
 * Each worker has its own set.
 */
#pragma once

#include "pipeline/batch.h"

struct repeat_set;

struct repeat_set *repeat_set_new(const struct session *session, const struct demand *demand);
/* Only once no batch is in flight. Accepts NULL. */
void repeat_set_free(struct repeat_set *set);

/*
 * Takes the repeats out of a batch that is not yet resolved. If a timeline is demanded they stay,
 * undecoded, with the tally_number of their first.
 */
void repeat_set_absorb(struct repeat_set *set, struct batch *batch);
/* Whether the worker's next batch should come from repeat_set_fill(). */
bool repeat_set_is_due(const struct repeat_set *set, bool is_at_end);
/* Adds sums to an emptied batch. Their bodies last until the set is next used. */
void repeat_set_fill(struct repeat_set *set, struct batch *batch, size_t most_entries);
