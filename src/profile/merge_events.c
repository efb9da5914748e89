/* Which events of two profiles may be added up. */
#include "profile/merger.h"

/* Stricter than what may be compared: a sum of cycles:u and cycles would count neither. */
static bool counts_the_same(const struct profile_event *a, const struct profile_event *b)
{
	if (a->scope != b->scope || a->counts_user != b->counts_user ||
	    a->counts_kernel != b->counts_kernel || a->counts_time != b->counts_time)
		return false;
	if (a->scope == EVENT_GENERIC)
		return a->type == b->type && a->code == b->code;
	return a->name == b->name && (a->scope == EVENT_TRACED || a->machine == b->machine);
}

/* Each event takes at most one of the part's, as one recording's events are never added up. */
static void match_events(struct merger *merger, const struct profile_event *wanted, bool by_name,
			 bool *is_taken)
{
	for (size_t i = 0; i < merger->part->events.count; i++) {
		for (size_t j = 0; !merger->events[i] && j < merger->into->events.count; j++) {
			struct profile_event *event = merger->into->events.items[j];

			if (!is_taken[j] && (!by_name || event->name == wanted[i].name) &&
			    counts_the_same(event, &wanted[i])) {
				merger->events[i] = event;
				is_taken[j] = true;
			}
		}
	}
}

/* A group's events lie side by side, so one that cannot follow its group stands alone. */
static struct profile_event *add_event(struct merger *merger, struct profile_event wanted)
{
	struct profile *into = merger->into;
	const struct profile_event *leader = merger->events[wanted.leader->id];
	bool follows_group = leader && (*vector_last(&into->events))->leader == leader;
	struct profile_event *event = profile_add_row(into, events, wanted);

	event->leader = follows_group ? leader : event;
	return event;
}

static void add_up(struct profile_event *event, const struct profile_event *more)
{
	event->recorded_samples += more->recorded_samples;
	if (event->frequency != more->frequency)
		event->frequency = 0;
}

void merge_events(struct merger *merger)
{
	struct profile *into = merger->into;
	size_t count = merger->part->events.count;
	AUTO_FREE struct profile_event *wanted = must_zalloc(count, sizeof(*wanted));
	AUTO_FREE bool *is_taken = must_zalloc(into->events.count, sizeof(bool));

	for (size_t i = 0; i < count; i++) {
		wanted[i] = *merger->part->events.items[i];
		wanted[i].name = profile_string(into, wanted[i].name);
		wanted[i].machine = profile_string(into, wanted[i].machine);
		wanted[i].group_name = profile_string(into, wanted[i].group_name);
	}
	match_events(merger, wanted, true, is_taken);
	match_events(merger, wanted, false, is_taken);
	for (size_t i = 0; i < count; i++) {
		if (merger->events[i])
			add_up(merger->events[i], &wanted[i]);
		else
			merger->events[i] = add_event(merger, wanted[i]);
	}
}
