/* Naming a profile's locations on all threads, then numbering their functions on one. */
#include "base/parallel.h"
#include "pipeline/profile.h"

#define LOCATIONS_PER_JOB 128

/* What a worker finds for one location. */
struct found_names {
	const struct symbol *symbol;
	struct source_frame frames[];
};

struct namer {
	struct profile *profile;
	VECTOR(struct binary *) binaries; /* Those with locations. */
	struct found_names **found;	  /* By location. */
	struct arena *arenas;		  /* By worker. */
};

static void list_binaries(struct namer *namer)
{
	const struct profile *profile = namer->profile;
	AUTO_FREE bool *is_listed =
		must_zalloc(profile->session->binaries->binaries.count, sizeof(bool));

	vector_for_each(location, &profile->locations) {
		struct binary *binary = location->frame->binary;

		if (!is_listed[binary->index])
			vector_push(&namer->binaries, binary);
		is_listed[binary->index] = true;
	}
}

/* Opening one binary each keeps threads from queueing for the same one later. */
static void open_binary(void *context, size_t job, unsigned worker __attribute__((unused)))
{
	struct namer *namer = context;
	struct binary *binary = namer->binaries.items[job / 2];

	if (job % 2)
		binary_symbols(binary);
	else if (namer->profile->options.detail != NAME_SYMBOL)
		binary_prepare_lines(binary);
}

static void name_locations(void *context, size_t job, unsigned worker)
{
	struct namer *namer = context;
	struct profile *profile = namer->profile;
	size_t end = MIN((job + 1) * LOCATIONS_PER_JOB, profile->locations.count);
	struct frame_name name;

	if (worker == 0)
		session_report_progress(profile->session, "Naming frames",
					(double)end / (double)profile->locations.count);
	for (size_t i = job * LOCATIONS_PER_JOB; i < end; i++) {
		struct location *location = &profile->locations.items[i];
		size_t size;

		frame_name_find(location->frame, profile->options.detail, &name);
		location->has_address = name.has_address;
		location->address = name.address;
		location->symbol_offset = name.symbol_offset;
		location->level_count = (uint32_t)name.chain.count;
		size = name.chain.count * sizeof(struct source_frame);
		namer->found[i] =
			arena_alloc(&namer->arenas[worker], sizeof(struct found_names) + size);
		namer->found[i]->symbol = name.symbol;
		memcpy(namer->found[i]->frames, name.chain.frames, size);
	}
}

static bool is_same_function(const void *item, const void *key)
{
	const struct function *a = item, *b = key;

	return a->binary == b->binary && a->symbol == b->symbol && a->offset == b->offset &&
	       a->is_inlined == b->is_inlined &&
	       (a->name == b->name || (a->name && b->name && string_equals(a->name, b->name)));
}

static const struct function *intern_function(struct profile *profile, struct table *table,
					      struct function wanted)
{
	uint64_t which = wanted.symbol ? (uintptr_t)wanted.symbol
			 : wanted.name ? hash_string(wanted.name)
				       : wanted.offset;
	uint64_t hash = hash_combine(which, wanted.binary->index);
	struct function *function = table_find(table, hash, is_same_function, &wanted);

	if (!function) {
		wanted.id = (uint32_t)profile->functions.count;
		function = arena_copy(&profile->arena, &wanted, sizeof(wanted));
		table_insert(table, hash, function);
		vector_push(&profile->functions, function);
	}
	return function;
}

static void add_levels(struct profile *profile, struct table *functions, struct location *location,
		       const struct found_names *found)
{
	location->levels =
		arena_alloc(&profile->arena, location->level_count * sizeof(struct level));
	for (uint32_t i = 0; i < location->level_count; i++) {
		const struct source_frame *source = &found->frames[i];
		bool is_inlined = i + 1 < location->level_count;
		struct function function = {
			.name = source->function,
			.binary = location->frame->binary,
			.symbol = is_inlined ? NULL : found->symbol,
			.offset = source->function ? 0 : location->frame->offset,
			.is_inlined = is_inlined,
		};

		location->levels[i] = (struct level){ intern_function(profile, functions, function),
						      source->file, source->line };
	}
}

void profile_name_locations(struct profile *profile)
{
	unsigned threads = profile->session->options.threads;
	size_t count = profile->locations.count;
	struct table functions = { 0 };
	struct namer namer = {
		.profile = profile,
		.found = must_zalloc(count, sizeof(struct found_names *)),
		.arenas = must_zalloc(threads, sizeof(struct arena)),
	};

	list_binaries(&namer);
	parallel_for(threads, namer.binaries.count * 2, open_binary, &namer);
	parallel_for(threads, (count + LOCATIONS_PER_JOB - 1) / LOCATIONS_PER_JOB, name_locations,
		     &namer);
	for (size_t i = 0; i < count; i++)
		add_levels(profile, &functions, &profile->locations.items[i], namer.found[i]);

	table_free(&functions);
	for (unsigned i = 0; i < threads; i++)
		arena_free(&namer.arenas[i]);
	free(namer.arenas);
	free(namer.found);
	vector_free(&namer.binaries);
	session_report_progress(profile->session, NULL, 1);
}
