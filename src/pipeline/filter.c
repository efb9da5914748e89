#include "pipeline/filter.h"

#include <ctype.h>
#include <fnmatch.h>

#include "base/clock.h"
#include "base/text_file.h"
#include "image/demangle.h"
#include "perfdata/topology.h"
#include "pipeline/time_of_day.h"
#include "profile/profile.h"

#define FILE_PREFIX "file://"

static bool add_names_from_file(struct string_set *set, const char *path, struct error *err)
{
	struct text_file file;
	bool any = false;

	if (!text_file_read(path, &file, err))
		return false;
	for (char *line; (line = text_file_line(&file));) {
		line = string_trim(line);
		if (*line) {
			string_set_add(set, line);
			any = true;
		}
	}
	text_file_free(&file);
	return any ||
	       error_set(err, ERROR_NO_DATA, "%s lists nothing; give one name on each line", path);
}

/* A comma inside the brackets of a C++ name does not end it. */
static size_t item_length(const char *list)
{
	size_t length = 0;

	for (int depth = 0; list[length] && (list[length] != ',' || depth > 0); length++)
		depth += !!strchr("<(", list[length]) - !!strchr(">)", list[length]);
	return length;
}

static void add_name(struct string_set *set, const char *text, size_t length)
{
	AUTO_FREE char *name = must_strndup(text, length);

	string_set_add(set, name);
	string_set_add(set, string_trim(name));
}

bool filter_add_names(struct string_set *set, const char *list, struct error *err)
{
	while (*list) {
		size_t length = strcspn(list, ",");
		AUTO_FREE char *item = must_strndup(list, length);

		if (!string_starts_with(item, FILE_PREFIX)) {
			/* Brackets need not pair up, as in operator<, so take both readings. */
			add_name(set, list, length);
			add_name(set, list, item_length(list));
		} else if (!add_names_from_file(set, item + strlen(FILE_PREFIX), err)) {
			return false;
		}
		list += length + (list[length] == ',');
	}
	return true;
}

static bool parse_range(const char *text, struct number_range *range)
{
	AUTO_FREE char *copy = must_strdup(text);
	char *last = copy, *first = strsep(&last, "-");

	return string_to_number(string_trim(first), &range->first) &&
	       string_to_number(string_trim(last ? last : first), &range->last) &&
	       range->first <= range->last;
}

bool filter_add_numbers(struct number_ranges *set, const char *option, const char *list,
			struct error *err)
{
	struct string_set items = { 0 };
	bool ok = filter_add_names(&items, list, err);

	table_for_each(slot, &items.table) {
		if (ok && !parse_range(slot->item, vector_add(&set->ranges)))
			ok = error_usage(err,
					 "--%s takes numbers and ranges such as 1,4-7, not '%s'",
					 option, (const char *)slot->item);
	}
	string_set_free(&items);
	return ok;
}

/* Seconds with up to nine decimals. Empty text leaves *time alone. */
static bool parse_seconds(char *text, uint64_t *time)
{
	char *decimals = text, *whole = strsep(&decimals, ".");
	uint64_t seconds, unit = NANOSECONDS_PER_SECOND;

	if (!*whole && !decimals)
		return true;
	if (!string_to_number(whole, &seconds) || seconds >= UINT64_MAX / NANOSECONDS_PER_SECOND)
		return false;
	*time = seconds * NANOSECONDS_PER_SECOND;
	for (; decimals && *decimals; decimals++) {
		if (!isdigit((unsigned char)*decimals) || !(unit /= 10))
			return false;
		*time += (uint64_t)(*decimals - '0') * unit;
	}
	return true;
}

static bool parse_interval(char *text, struct number_range *range)
{
	char *stop = text, *start = strsep(&stop, ",");

	*range = (struct number_range){ 0, UINT64_MAX };
	return parse_seconds(start, &range->first) &&
	       (!stop || parse_seconds(stop, &range->last)) && range->first <= range->last;
}

/* "10%/2" is the second tenth, "10%" the first, and "10%-30%" what it says. */
static bool parse_share(const char *text, const struct recording_info *recording,
			struct number_range *range)
{
	double span = (double)(recording->last_sample_time - recording->first_sample_time);
	char *rest;
	double from = 0, to = strtod(text, &rest);
	uint64_t slice;

	if (*rest++ != '%')
		return false;
	if (*rest == '-') {
		from = to;
		to = strtod(rest + 1, &rest);
		if (!string_equals(rest, "%"))
			return false;
	} else if (*rest == '/' && string_to_number(rest + 1, &slice)) {
		from = to * ((double)slice - 1);
		to += from;
	} else if (*rest) {
		return false;
	}
	if (!(from >= 0 && from < to && to <= 100))
		return false;
	range->first = recording->first_sample_time + (uint64_t)(span * from / 100 + 0.5);
	/* Neighbouring shares have no sample in common. */
	range->last = recording->first_sample_time + (uint64_t)(span * to / 100 + 0.5) - (to < 100);
	return true;
}

static bool add_times(struct filter *filter, const char *text,
		      const struct recording_info *recording, struct error *err)
{
	AUTO_FREE char *copy = must_strdup(text);
	bool is_share = strchr(text, '%') != NULL;
	char *rest = copy;

	if (strchr(text, ':'))
		return time_of_day_add_ranges(&filter->times, text, recording, err);
	if (is_share && !recording->last_sample_time)
		return error_set(err, ERROR_NO_DATA,
				 "%s does not record when its samples begin and end; "
				 "give --time in seconds, not percent",
				 recording->path);
	for (char *item; (item = strsep(&rest, is_share ? ", " : " "));) {
		if (*item &&
		    !(is_share ? parse_share(item, recording, vector_add(&filter->times.ranges))
			       : parse_interval(item, vector_add(&filter->times.ranges))))
			return error_usage(err,
					   "--time takes START,STOP in seconds, or shares such as "
					   "10%%/2 and 0%%-25%%, not '%s'",
					   text);
	}
	return true;
}

static bool check_recorded(const struct recording_info *info, const char *option,
			   enum sample_field field, const char *remedy, struct error *err)
{
	return events_record(info, field) ||
	       error_set(err, ERROR_NO_DATA,
			 "%s does not record what --%s selects by; record with `perf record %s`",
			 info->path, option, remedy);
}

static bool find_event(const struct recording_info *recording, const char *name,
		       const struct event **out, struct error *err)
{
	vector_for_each(event, &recording->events) {
		if (name && !*out && string_equals((*event)->name, name))
			*out = *event;
	}
	return !name || *out ||
	       error_set(err, ERROR_NOT_FOUND, "%s has no event '%s'; reperf evlist lists them",
			 recording->path, name);
}

static bool find_socket_cpus(const struct recording_info *recording, struct filter *own,
			     struct error *err)
{
	struct cursor places = topology_cpu_places(recording);

	for (uint32_t cpu = 0; cpu < topology_cpu_count(places); cpu++) {
		if (topology_socket(places, cpu) == own->socket)
			vector_push(&own->socket_cpus.ranges, (struct number_range){ cpu, cpu });
	}
	if (!own->socket_cpus.ranges.count)
		return error_set(
			err, ERROR_NO_DATA,
			"%s lists no CPU in socket %u; report --header-only -I shows its sockets",
			recording->path, (unsigned)own->socket);
	return check_recorded(recording, "socket-filter", SAMPLE_CPU, "--sample-cpu", err);
}

bool filter_fit(const struct filter *wanted, const struct recording_info *recording,
		struct filter *own, struct error *err)
{
	*own = *wanted;
	if (!find_event(recording, own->opening_name, &own->opening_event, err) ||
	    !find_event(recording, own->closing_name, &own->closing_event, err) ||
	    (own->has_socket && !find_socket_cpus(recording, own, err)))
		return false;
	vector_for_each(text, &wanted->time_texts) {
		if (!add_times(own, *text, recording, err) ||
		    !check_recorded(recording, "time", SAMPLE_TIME, "-T", err))
			return false;
	}
	if (own->cgroups.table.count &&
	    !check_recorded(recording, "cgroups", SAMPLE_CGROUP, "--all-cgroups", err))
		return false;
	return !own->cpus.ranges.count ||
	       check_recorded(recording, "cpu", SAMPLE_CPU, "--sample-cpu", err);
}

void filter_free_fitted(struct filter *own)
{
	vector_free(&own->times.ranges);
	vector_free(&own->socket_cpus.ranges);
}

void filter_free(struct filter *filter)
{
	string_set_free(&filter->hosts);
	string_set_free(&filter->recordings);
	vector_free(&filter->time_texts);
	string_set_free(&filter->comms);
	string_set_free(&filter->cgroups);
	string_set_free(&filter->binaries);
	string_set_free(&filter->symbols);
	vector_free(&filter->pids.ranges);
	vector_free(&filter->tids.ranges);
	vector_free(&filter->cpus.ranges);
	string_set_free(&filter->excluded_comms);
	vector_free(&filter->excluded_pids.ranges);
	vector_free(&filter->excluded_tids.ranges);
	vector_free(&filter->addresses.ranges);
	string_set_free(&filter->outermost);
	patterns_free(&filter->innermost);
	patterns_free(&filter->focus);
	patterns_free(&filter->ignored);
	patterns_free(&filter->dropped);
}

static bool has_name(const struct string_set *set, const char *name)
{
	return !set->table.count || (name && string_set_has(set, name));
}

static bool matches_name(const struct string_set *patterns, const char *name)
{
	if (has_name(patterns, name))
		return true;
	table_for_each(slot, &patterns->table) {
		if (strpbrk(slot->item, "*?[") && fnmatch(slot->item, name, 0) == 0)
			return true;
	}
	return false;
}

/* As `perf record -G` takes it, the name need not start with a slash. */
static bool is_within(const char *cgroup, const char *name)
{
	size_t length;

	name += strspn(name, "/");
	cgroup += strspn(cgroup, "/");
	length = strlen(name) - string_ends_with(name, "/");
	return !length ||
	       (strncmp(cgroup, name, length) == 0 && (!cgroup[length] || cgroup[length] == '/'));
}

/* A cgroup holds those below it. */
static bool has_cgroup(const struct string_set *set, const char *cgroup)
{
	if (!set->table.count)
		return true;
	table_for_each(slot, &set->table) {
		if (cgroup && is_within(cgroup, slot->item))
			return true;
	}
	return false;
}

bool filter_passes_recording(const struct filter *filter, const char *path)
{
	return matches_name(&filter->recordings, path) ||
	       matches_name(&filter->recordings, path_base_name(path));
}

bool filter_passes_host(const struct filter *filter, const char *name)
{
	return matches_name(&filter->hosts, name ?: UNKNOWN_HOST);
}

static bool is_excluded(const struct filter *filter, const struct task *task)
{
	return (filter->excluded_comms.table.count &&
		has_name(&filter->excluded_comms, task->comm)) ||
	       (filter->excluded_pids.ranges.count &&
		number_ranges_have(&filter->excluded_pids, (uint32_t)task->pid)) ||
	       (filter->excluded_tids.ranges.count &&
		number_ranges_have(&filter->excluded_tids, (uint32_t)task->tid));
}

bool filter_passes_task(const struct filter *filter, const struct task *task)
{
	return has_name(&filter->comms, task->comm) && has_cgroup(&filter->cgroups, task->cgroup) &&
	       number_ranges_have(&filter->pids, (uint32_t)task->pid) &&
	       number_ranges_have(&filter->tids, (uint32_t)task->tid) && !is_excluded(filter, task);
}

bool filter_passes_binary(const struct filter *filter, const struct binary *binary)
{
	return has_name(&filter->binaries, binary->name) ||
	       has_name(&filter->binaries, binary->identity.path);
}

/* Newer versions of perf print C++ names with their parameters, so users have both forms. */
static bool has_either_form(const struct string_set *set, const char *mangled)
{
	AUTO_FREE char *full = demangle(mangled, DEMANGLE_FULL);
	AUTO_FREE char *plain = demangle(mangled, DEMANGLE_SHORT);

	return has_name(set, full) || has_name(set, plain);
}

bool filter_passes_function(const struct filter *filter, const char *name,
			    const struct symbol *symbol)
{
	return has_name(&filter->symbols, name) ||
	       (symbol && has_either_form(&filter->symbols, symbol->name));
}
