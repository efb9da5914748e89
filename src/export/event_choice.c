#include "export/event_choice.h"

#include "base/buffer.h"
#include "profile/event_match.h"

static const char *without_source(const char *name)
{
	const char *slash = strchr(name, '/');

	return slash && strchr(slash + 1, '/') && slash[1] != '/' ? slash + 1 : name;
}

static bool starts_with_word(const char *name, const char *word)
{
	return string_starts_with(name, word) && strchr(":/", name[strlen(word)]);
}

static bool is_short_for(const char *wanted, const char *name)
{
	return starts_with_word(name, wanted) || starts_with_word(without_source(name), wanted);
}

static const struct profile_event *search_events(const struct profile *profile, const char *name)
{
	const struct profile_event *found = NULL;
	size_t count = 0;

	vector_for_each(event, &profile->events) {
		if (string_equals((*event)->name, name))
			return *event;
		if (is_short_for(name, (*event)->name)) {
			found = *event;
			count++;
		}
	}
	return count == 1 ? found : NULL;
}

static const char *list_events(const struct profile *profile, struct buffer *names)
{
	vector_for_each(event, &profile->events)
		buffer_format(names, "%s%s", names->size ? ", " : "", (*event)->name);
	return buffer_string(names);
}

bool event_find(const struct profile *profile, const char *name, const struct profile_event **out,
		struct error *err)
{
	AUTO_BUFFER struct buffer names = { 0 };

	*out = search_events(profile, name);
	return *out || error_set(err, ERROR_NO_DATA,
				 "%s has no single event called '%s'; give --event one of %s",
				 profile->name, name, list_events(profile, &names));
}

/* cycles:u for cpu_core/cycles/P. NULL if there is none. */
static const struct profile_event *search_by_stem(const struct profile *profile,
						  const struct profile_event *event)
{
	/* In a tracepoint's name, a colon starts no modifiers. */
	const char *endings = event->scope == EVENT_TRACED ? "/" : ":/";
	const char *bare = without_source(event->name);
	AUTO_FREE char *stem = must_strndup(bare, strcspn(bare, endings));
	const struct profile_event *similar = search_events(profile, stem);

	return similar && events_overlap(similar, event) ? similar : NULL;
}

bool event_find_twin(const struct profile_event *event, const struct profile *own,
		     const struct profile *other, const struct profile_event **out,
		     struct error *err)
{
	AUTO_BUFFER struct buffer names = { 0 };

	*out = event_match(event, own, other) ?: search_by_stem(other, event);
	return *out ||
	       error_set(
		       err, ERROR_NO_DATA,
		       "%s has no event to compare with %s, only %s; give --event one that both have",
		       other->name, event->name, list_events(other, &names));
}

const struct profile_event *event_choose(const struct profile *profile, const char *who,
					 const char *done, struct notes *notes)
{
	AUTO_FREE bool *has_samples = must_zalloc(profile->events.count, sizeof(bool));
	AUTO_BUFFER struct buffer others = { 0 };
	const struct profile_event *chosen = NULL;

	vector_for_each(tally, &profile->tallies)
		has_samples[tally->event] = true;
	vector_for_each(event, &profile->events) {
		if (has_samples[(*event)->id] && chosen)
			buffer_format(&others, "%s%s", others.size ? ", " : "", (*event)->name);
		else if (has_samples[(*event)->id])
			chosen = *event;
	}
	if (chosen && others.size)
		notes_add(notes, "%s one event, and %s was %s; --event chooses %s", who,
			  chosen->name, done, buffer_string(&others));
	return chosen ?: profile->events.items[0];
}
