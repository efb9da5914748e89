/* A profile of stacks that are only names: one machine, one binary, and a location for each name.
 */
#include "api/input.h"
#include "api/profile.h"
#include "profile/intern.h"

struct stack_importer {
	struct profile *profile;
	struct table tasks, locations; /* By the profile's copy of a name. */
	struct table stacks, tallies;
	VECTOR(uint32_t) path;
};

static void add_header(struct profile *profile, const char *event_name)
{
	struct profile_recording recording = { .name = profile_string(profile, "stacks") };
	struct profile_binary *binary;
	struct profile_event *event;

	recording.host =
		profile_add_row(profile, hosts, (struct profile_host){ .first_time = UINT64_MAX });
	profile->name = profile_add_row(profile, recordings, recording)->name;
	event = profile_add_row(profile, events,
				(struct profile_event){ .name = profile_string(profile, event_name),
							.scope = EVENT_TRACED,
							.counts_user = true,
							.counts_kernel = true });
	event->leader = event;
	binary = profile_add_row(
		profile, binaries,
		(struct profile_binary){ .kind = BINARY_FILE,
					 .name = profile_string(profile, "[unknown]"),
					 .path = profile_string(profile, "[unknown]"),
					 .recording = profile->recordings.items[0] });
	binary->namesake = binary;
}

static uint32_t intern_comm(struct stack_importer *importer, const char *name)
{
	struct profile *profile = importer->profile;
	const char *comm = profile_string(profile, name);
	struct profile_task *task = table_get(&importer->tasks, (uintptr_t)comm);

	if (!task) {
		task = profile_add_row(
			profile, tasks,
			(struct profile_task){ .host = profile->hosts.items[0], .comm = comm });
		table_put(&importer->tasks, (uintptr_t)comm, task);
	}
	return task->id;
}

static uint32_t intern_location(struct stack_importer *importer, const char *text)
{
	struct profile *profile = importer->profile;
	const char *name = profile_string(profile, text);
	struct location location = { .binary = profile->binaries.items[0],
				     .offset = profile->locations.count,
				     .run_time_address = profile->locations.count,
				     .level_count = 1 };
	void *known = table_get(&importer->locations, (uintptr_t)name);

	if (known)
		return item_as_index(known);
	location.levels = ARENA_NEW(&profile->arena, struct level);
	location.levels->function =
		profile_add_row(profile, functions,
				(struct function){ .namesake = (uint32_t)profile->functions.count,
						   .name = name,
						   .binary = location.binary });
	table_put(&importer->locations, (uintptr_t)name, index_as_item(profile->locations.count));
	vector_push(&profile->locations, location);
	return (uint32_t)profile->locations.count - 1;
}

static void add_stack(struct stack_importer *importer, const char *comm, const char *const *names,
		      uint64_t period)
{
	struct tally tally = { .task = intern_comm(importer, comm),
			       .samples = 1,
			       .period = period };
	size_t depth = word_count(names);
	struct stack_key key = { .end = STACK_AS_RECORDED };

	importer->path.count = 0;
	for (size_t i = 0; i < MAX(depth, 1); i++)
		vector_push(&importer->path,
			    intern_location(importer, depth ? names[i] : "[unknown]"));
	key.locations = importer->path.items;
	key.depth = (uint32_t)importer->path.count;
	tally.leaf = key.locations[0];
	tally.stack = intern_stack(importer->profile, &importer->stacks,
				   hash_bytes(key.locations, key.depth * sizeof(uint32_t)), &key);
	add_to_tally(&importer->tallies, hash_combine(tally.stack, tally.task),
		     &(struct tally_key){ importer->profile, &tally, &(union tally_cell){ 0 } });
}

struct reperf_profile *reperf_profile_of_stacks(const char *event, size_t count,
						const char *const *comms,
						const char *const *const *stacks,
						const uint64_t *periods)
{
	struct reperf_profile *profile = NEW(struct reperf_profile);
	struct stack_importer importer = { .profile = profile_new() };

	profile->tables = importer.profile;
	add_header(importer.profile, event);
	for (size_t i = 0; i < count; i++)
		add_stack(&importer, comms[i], stacks[i], periods[i]);
	importer.profile->events.items[0]->recorded_samples = count;
	table_free(&importer.tasks);
	table_free(&importer.locations);
	table_free(&importer.stacks);
	table_free(&importer.tallies);
	vector_free(&importer.path);
	return profile;
}
