#include "export/event_choice.h"

#include "base/buffer.h"
#include "model/event_match.h"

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

static const struct event *search_events(const struct recording_info *info, const char *name)
{
	const struct event *found = NULL;
	size_t count = 0;

	vector_for_each(event, &info->events) {
		if (string_equals((*event)->name, name))
			return *event;
		if (is_short_for(name, (*event)->name)) {
			found = *event;
			count++;
		}
	}
	return count == 1 ? found : NULL;
}

static const char *list_events(const struct recording_info *info, struct buffer *names)
{
	vector_for_each(event, &info->events)
		buffer_format(names, "%s%s", names->size ? ", " : "", (*event)->name);
	return buffer_string(names);
}

bool event_find(const struct recording_info *info, const char *name, const struct event **out,
		struct error *err)
{
	AUTO_BUFFER struct buffer names = { 0 };

	*out = search_events(info, name);
	return *out || error_set(err, ERROR_NO_DATA,
				 "%s has no single event called '%s'; give --event one of %s",
				 info->path, name, list_events(info, &names));
}

/* cycles:u for cpu_core/cycles/P. NULL if there is none. */
static const struct event *search_by_stem(const struct recording_info *info,
					  const struct event *event)
{
	/* In a tracepoint's name, a colon starts no modifiers. */
	const char *endings = event->attr.type == EVENT_TRACEPOINT ? "/" : ":/";
	const char *bare = without_source(event->name);
	AUTO_FREE char *stem = must_strndup(bare, strcspn(bare, endings));
	const struct event *similar = search_events(info, stem);

	return similar && events_overlap(similar, event) ? similar : NULL;
}

bool event_find_twin(const struct event *event, const struct recording_info *own,
		     const struct recording_info *other, const struct event **out,
		     struct error *err)
{
	AUTO_BUFFER struct buffer names = { 0 };

	*out = event_match(event, own, other) ?: search_by_stem(other, event);
	return *out ||
	       error_set(
		       err, ERROR_NO_DATA,
		       "%s has no event to compare with %s, only %s; give --event one that both have",
		       other->path, event->name, list_events(other, &names));
}

const struct event *event_choose(const struct profile *profile)
{
	const struct session *session = profile->session;
	AUTO_FREE bool *has_samples = must_zalloc(session->info->events.count, sizeof(bool));
	AUTO_BUFFER struct buffer others = { 0 };
	const struct event *chosen = NULL;

	vector_for_each(tally, &profile->tallies)
		has_samples[tally->event] = true;
	vector_for_each(event, &session->info->events) {
		if (has_samples[(*event)->index] && chosen)
			buffer_format(&others, "%s%s", others.size ? ", " : "", (*event)->name);
		else if (has_samples[(*event)->index])
			chosen = *event;
	}
	if (chosen && others.size)
		notes_add(session->notes,
			  "this format holds one event, and %s was exported; --event chooses %s",
			  chosen->name, buffer_string(&others));
	return chosen ?: session->info->events.items[0];
}
