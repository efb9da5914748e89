/* Naming a profile's locations on all threads, then copying the names into its tables on one. */
#include "base/parallel.h"
#include "pipeline/collect/collector.h"
#include "unwind/frame_code.h"

#define LOCATIONS_PER_JOB 128

/* What a worker finds for one location. The strings are still the binary's. */
struct found_names {
	const struct symbol *symbol;
	struct source_frame frames[];
};

struct namer {
	struct profile *profile;
	const struct session *session;
	const struct profile_options *options;
	const struct frame *const *frames;		/* By location. */
	struct found_names **found;			/* By location. */
	struct arena *arenas;				/* By worker. */
	VECTOR(struct binary *) binaries;		/* Those with locations, by first use. */
	struct profile_binary **binary_rows;		/* By the binary's index. */
	struct table methods;				/* The first function of each name. */
	struct table builds, symbols, functions, files; /* The last is keyed by a pointer. */
};

static void list_binaries(struct namer *namer)
{
	AUTO_FREE bool *is_listed =
		must_zalloc(namer->session->binaries->binaries.count, sizeof(bool));

	for (size_t i = 0; i < namer->profile->locations.count; i++) {
		struct binary *binary = namer->frames[i]->binary;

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

	if (binary->packed)
		return;
	if (job % 2)
		binary_symbols(binary);
	else if (namer->options->detail != NAME_SYMBOL)
		binary_prepare_lines(binary, true);
}

static bool is_false_caller(const struct session *session, const struct frame *frame)
{
	return frame->binary == session->binaries->unknown ||
	       (!binary_is_kernel(frame->binary) && frame_is_false_entry(frame));
}

static void name_locations(void *context, size_t job, unsigned worker)
{
	struct namer *namer = context;
	struct profile *profile = namer->profile;
	size_t end = MIN((job + 1) * LOCATIONS_PER_JOB, profile->locations.count);
	enum name_detail detail = namer->options->detail |
				  (namer->options->detail & NAME_FUNCTIONS ? NAME_DECLARATIONS : 0);
	struct frame_name name;

	if (worker == 0)
		session_report_progress(namer->session, "Naming frames",
					(double)end / (double)profile->locations.count);
	for (size_t i = job * LOCATIONS_PER_JOB; i < end; i++) {
		struct location *location = &profile->locations.items[i];
		const struct frame *frame = namer->frames[i];
		size_t size;

		frame_name_find(frame, detail, &name);
		location->is_tail_call = frame_is_tail_call(frame);
		location->offset = frame->offset;
		location->has_address = name.has_address;
		location->address = name.address;
		location->symbol_offset = name.symbol_offset;
		location->is_false_caller =
			namer->options->checks_callers && is_false_caller(namer->session, frame);
		location->level_count = (uint32_t)name.chain.count;
		size = name.chain.count * sizeof(struct source_frame);
		namer->found[i] =
			arena_alloc(&namer->arenas[worker], sizeof(struct found_names) + size);
		namer->found[i]->symbol = name.symbol;
		memcpy(namer->found[i]->frames, name.chain.frames, size);
	}
}

static bool is_same_build(const void *item, const void *key)
{
	const struct profile_binary *a = item, *b = key;

	return a->kind == b->kind && (a->kind == BINARY_FILE || a->holds_methods) &&
	       a->path == b->path && a->edition == b->edition &&
	       build_id_equals(&a->build_id, &b->build_id);
}

/* Each container has its own copy of a library, but those of one build and path are one row. So are
 * the pieces of ART's generated code. */
static void add_binary(struct namer *namer, struct binary *binary)
{
	struct profile *profile = namer->profile;
	struct profile_binary wanted = { .kind = binary->identity.kind,
					 .execution = binary_execution(binary),
					 .holds_methods =
						 binary->identity.java_code != EXECUTION_NATIVE,
					 .name = profile_string(profile, binary->name),
					 .path = profile_string(profile, binary->identity.path),
					 .build_id = binary->identity.build_id,
					 .base_address = binary_base_address(binary),
					 .edition = binary_edition(binary),
					 .recording = profile->recordings.items[0],
					 .mapped_index = (uint32_t)binary->index };
	uint64_t hash = hash_combine((uintptr_t)wanted.path, wanted.edition);
	struct profile_binary *row = table_find(&namer->builds, hash, is_same_build, &wanted);

	if (!row) {
		row = profile_add_row(profile, binaries, wanted);
		row->namesake = row;
		table_insert(&namer->builds, hash, row);
	}
	namer->binary_rows[binary->index] = row;
}

static bool is_same_method(const void *item, const void *key)
{
	const struct function *a = item, *b = key;

	return a->is_filtered == b->is_filtered && string_equals(a->name, b->name);
}

static struct function *keep_function(struct profile *profile, struct function function)
{
	if (function.name)
		function.name = arena_strdup(&profile->arena, function.name);
	return profile_add_row(profile, functions, function);
}

/* A method may have code in a dex file, in an OAT file and in the JIT's cache. */
static struct function *add_method(struct namer *namer, struct function wanted)
{
	uint64_t hash = hash_string(wanted.name);
	struct function *first = table_find(&namer->methods, hash, is_same_method, &wanted);

	wanted.is_merged_method = namer->session->options.merges_methods;
	if (!first) {
		first = keep_function(namer->profile, wanted);
		table_insert(&namer->methods, hash, first);
		return first;
	}
	if (!wanted.is_merged_method) {
		wanted.namesake = first->id;
		return keep_function(namer->profile, wanted);
	}
	/* A file says more about a method than the cache does. */
	if (first->binary->execution == EXECUTION_JIT &&
	    wanted.binary->execution != EXECUTION_JIT) {
		first->binary = wanted.binary;
		first->symbol = NULL;
	}
	return first;
}

/* name and symbol are the binary's own, and either may be NULL. */
static struct function *add_function(struct namer *namer, struct function function,
				     const struct binary *binary, const struct symbol *symbol)
{
	const struct filter *filter = &namer->session->filter;
	struct profile *profile = namer->profile;

	function.is_filtered = !filter_passes_binary(filter, binary) ||
			       !filter_passes_function(filter, function.name, symbol);
	function.namesake = (uint32_t)profile->functions.count;
	return symbol && function.binary->holds_methods ? add_method(namer, function)
							: keep_function(profile, function);
}

static bool is_same_symbol(const void *item, const void *key)
{
	const struct profile_symbol *a = item, *b = key;

	return a->binary == b->binary && a->start == b->start && string_equals(a->name, b->name);
}

static const struct profile_symbol *intern_symbol(struct namer *namer, struct function wanted,
						  const struct binary *binary,
						  const struct symbol *symbol)
{
	struct profile_symbol key = { .binary = wanted.binary,
				      .start = symbol->start,
				      .name = symbol->name };
	uint64_t hash = hash_combine(symbol->start, wanted.binary->id);
	struct profile_symbol *row = table_find(&namer->symbols, hash, is_same_symbol, &key);
	struct profile *profile = namer->profile;
	struct function *function;

	if (row)
		return row;
	function = add_function(namer, wanted, binary, symbol);
	row = profile_add_row(profile, symbols,
			      (struct profile_symbol){
				      .binary = wanted.binary,
				      .function = function,
				      .start = symbol->start,
				      .end = symbol->end,
				      .name = symbol->name == wanted.name
						      ? function->name
						      : arena_strdup(&profile->arena, symbol->name),
				      .is_thumb = symbol->is_thumb,
			      });
	if (!function->symbol && function->binary == row->binary)
		function->symbol = row;
	table_insert(&namer->symbols, hash, row);
	return row;
}

static bool is_same_function(const void *item, const void *key)
{
	const struct function *a = item, *b = key;

	return a->binary == b->binary && a->offset == b->offset && a->is_inlined == b->is_inlined &&
	       a->declaration == b->declaration &&
	       (a->name == b->name || (a->name && b->name && string_equals(a->name, b->name)));
}

/* For a function that has no symbol. */
static const struct function *intern_function(struct namer *namer, struct function wanted,
					      const struct binary *binary)
{
	uint64_t hash = hash_combine(wanted.name ? hash_string(wanted.name) : wanted.offset,
				     wanted.binary->id);
	struct function *function = table_find(&namer->functions, hash, is_same_function, &wanted);

	if (!function) {
		function = add_function(namer, wanted, binary, NULL);
		table_insert(&namer->functions, hash, function);
	}
	return function;
}

/* Most lines share their file's pointer with an earlier one, which spares hashing the text. */
static const char *intern_file(struct namer *namer, const char *file)
{
	const char *own = file ? table_get(&namer->files, (uintptr_t)file) : NULL;

	if (file && !own) {
		own = profile_string(namer->profile, file);
		table_put(&namer->files, (uintptr_t)file, (void *)own);
	}
	return own;
}

static void add_levels(struct namer *namer, struct location *location, const struct frame *frame,
		       const struct found_names *found)
{
	location->binary = namer->binary_rows[frame->binary->index];
	location->levels =
		arena_alloc(&namer->profile->arena, location->level_count * sizeof(struct level));
	for (uint32_t i = 0; i < location->level_count; i++) {
		const struct source_frame *source = &found->frames[i];
		struct function function = {
			.name = source->function,
			.binary = location->binary,
			.offset = source->function ? 0 : frame->offset,
			.declaration = source->function ? source->declaration : 0,
			.is_inlined = i + 1 < location->level_count,
			.is_found = i + 1 == location->level_count && found->symbol &&
				    found->symbol->is_found,
		};
		AUTO_FREE char *scoped =
			function.is_inlined && source->scope && source->function
				? must_format("%s::%s", source->scope, source->function)
				: NULL;

		function.name = scoped ?: function.name;
		location->symbol =
			found->symbol && !function.is_inlined
				? intern_symbol(namer, function, frame->binary, found->symbol)
				: NULL;
		location->levels[i] =
			(struct level){ location->symbol
						? location->symbol->function
						: intern_function(namer, function, frame->binary),
					intern_file(namer, source->file), source->line };
	}
}

static void free_namer(struct namer *namer)
{
	for (unsigned i = 0; i < namer->session->options.threads; i++)
		arena_free(&namer->arenas[i]);
	free(namer->arenas);
	free(namer->found);
	free(namer->binary_rows);
	vector_free(&namer->binaries);
	table_free(&namer->methods);
	table_free(&namer->builds);
	table_free(&namer->symbols);
	table_free(&namer->functions);
	table_free(&namer->files);
}

void profile_name_locations(struct profile *profile, const struct session *session,
			    const struct profile_options *options,
			    const struct frame *const *frames)
{
	unsigned threads = session->options.threads;
	size_t count = profile->locations.count;
	struct namer namer = {
		.profile = profile,
		.session = session,
		.options = options,
		.frames = frames,
		.found = must_zalloc(count, sizeof(struct found_names *)),
		.arenas = must_zalloc(threads, sizeof(struct arena)),
		.binary_rows = must_zalloc(session->binaries->binaries.count,
					   sizeof(struct profile_binary *)),
	};

	list_binaries(&namer);
	parallel_for(threads, namer.binaries.count * 2, open_binary, &namer);
	parallel_for(threads, (count + LOCATIONS_PER_JOB - 1) / LOCATIONS_PER_JOB, name_locations,
		     &namer);
	vector_for_each(binary, &namer.binaries)
		add_binary(&namer, *binary);
	for (size_t i = 0; i < count; i++)
		add_levels(&namer, &profile->locations.items[i], frames[i], namer.found[i]);
	free_namer(&namer);
	session_report_progress(session, NULL, 1);
}
