#include "export/firefox_tables.h"

#include "export/string_table.h"

#define NONE UINT64_MAX
#define RESOURCE_LIBRARY "1"
#define GUID_SIZE 16

/* A column of indexes or other numbers, with NONE for null. */
struct number_column {
	VECTOR(uint64_t) cells;
};

struct table_writer {
	const struct firefox_tables *tables;
	struct json *json;
	struct string_table strings, sources;
	VECTOR(const struct profile_binary *)
	libraries; /* Each is also the resource of the same index. */
	struct table library_numbers;
	uint64_t *function_sources; /* By label. */
	uint64_t *native_symbols;   /* By symbol. */
};

void firefox_tables_init(struct firefox_tables *tables, const struct profile *profile)
{
	tables->profile = profile;
	tables->stack_nodes = must_zalloc(profile->stacks.count, sizeof(uint32_t));
	labels_init(&tables->labels, profile, MATCH_NAME_AND_PLACE);
	prefix_tree_init(&tables->stacks);
}

void firefox_tables_free(struct firefox_tables *tables)
{
	labels_free(&tables->labels);
	prefix_tree_free(&tables->stacks);
	free(tables->stack_nodes);
	vector_free(&tables->wait_labels);
}

uint32_t firefox_tables_stack(struct firefox_tables *tables, uint32_t stack)
{
	uint32_t node = tables->stack_nodes[stack];

	if (node == PREFIX_ROOT) {
		const struct stack *frames = tables->profile->stacks.items[stack];

		for (uint32_t i = frames->depth; i--;) {
			const uint32_t *first = &tables->labels.first_level[frames->locations[i]];

			for (uint32_t frame = first[0]; frame < first[1]; frame++)
				node = prefix_tree_child(&tables->stacks, node, frame);
		}
		tables->stack_nodes[stack] = node;
	}
	return node - 1; /* The table has no row for the root. */
}

static void add_wait_labels(struct firefox_tables *tables)
{
	for (enum thread_state state = THREAD_RUNNABLE; state < THREAD_STATE_COUNT; state++) {
		AUTO_FREE char *name = must_format("[%s]", thread_state_name(state));

		vector_push(&tables->wait_labels, labels_add_thread(&tables->labels, name));
	}
}

uint32_t firefox_tables_waiting_stack(struct firefox_tables *tables, uint32_t stack,
				      enum thread_state state)
{
	uint32_t first_frame = tables->labels.first_level[tables->profile->locations.count];
	uint32_t caller = firefox_tables_stack(tables, stack) + 1;

	if (!tables->wait_labels.count)
		add_wait_labels(tables);
	return prefix_tree_child(&tables->stacks, caller, first_frame + state - THREAD_RUNNABLE) -
	       1;
}

static void column_add(struct number_column *column, uint64_t cell)
{
	vector_push(&column->cells, cell);
}

/* Also frees the column. */
static void write_column(struct json *json, const char *key, struct number_column *column,
			 const char *none)
{
	json_open(json_key(json, key), '[');
	vector_for_each(cell, &column->cells) {
		if (*cell == NONE)
			json_raw(json, none);
		else
			json_unsigned(json, *cell);
	}
	json_close(json, ']');
	vector_free(&column->cells);
}

static void open_table(struct json *json, const char *key, size_t length)
{
	json_open(json_key(json, key), '{');
	json_unsigned(json_key(json, "length"), length);
}

static uint64_t library_of(struct table_writer *writer, const struct profile_binary *binary)
{
	uintptr_t number = (uintptr_t)table_get(&writer->library_numbers, binary->id);

	if (!number) {
		vector_push(&writer->libraries, binary);
		number = writer->libraries.count;
		table_put(&writer->library_numbers, binary->id, (void *)number);
	}
	return number - 1;
}

/*
 * Addresses count from the library's first segment. The profiler keeps them in 32 signed bits,
 * which leaves out the kernel's and a JIT's.
 */
static uint64_t library_address(const struct profile_binary *binary, uint64_t address)
{
	return address - binary->base_address <= INT32_MAX ? address - binary->base_address : NONE;
}

static uint64_t frame_address(const struct location *location)
{
	if (location->has_address)
		return library_address(location->binary, location->address);
	return location->offset <= INT32_MAX ? location->offset : NONE;
}

static void write_stack_table(const struct prefix_tree *tree, struct json *json)
{
	open_table(json, "stackTable", tree->nodes.count - 1);
	json_open(json_key(json, "prefix"), '[');
	for (size_t i = 1; i < tree->nodes.count; i++) {
		if (tree->nodes.items[i].parent == PREFIX_ROOT)
			json_raw(json, "null");
		else
			json_unsigned(json, tree->nodes.items[i].parent - 1);
	}
	json_close(json, ']');
	json_open(json_key(json, "frame"), '[');
	for (size_t i = 1; i < tree->nodes.count; i++)
		json_unsigned(json, tree->nodes.items[i].key);
	json_close(json, ']');
	json_close(json, '}');
}

static void write_native_symbols(struct table_writer *writer)
{
	struct number_column libraries = { 0 }, addresses = { 0 }, names = { 0 }, sizes = { 0 };

	vector_for_each(item, &writer->tables->profile->symbols) {
		const struct profile_symbol *symbol = *item;
		uint64_t start = library_address(symbol->binary, symbol->start);
		bool is_listed =
			start != NONE && library_address(symbol->binary, symbol->end) != NONE;

		writer->native_symbols[symbol->id] = is_listed ? names.cells.count : NONE;
		if (!is_listed)
			continue;
		column_add(&libraries, library_of(writer, symbol->binary));
		column_add(&addresses, start);
		column_add(&names, string_table_add(&writer->strings, symbol->function->name));
		column_add(&sizes, symbol->end - symbol->start);
	}
	open_table(writer->json, "nativeSymbols", names.cells.count);
	write_column(writer->json, "libIndex", &libraries, "null");
	write_column(writer->json, "address", &addresses, "null");
	write_column(writer->json, "name", &names, "null");
	write_column(writer->json, "functionSize", &sizes, "null");
	json_close(writer->json, '}');
}

/* A function has one file, that of its first line; a line in another would be misread. */
static uint64_t line_of(struct table_writer *writer, const struct level *level, uint32_t label)
{
	uint64_t source;

	if (!level->file || !level->line)
		return NONE;
	source = string_table_add(&writer->sources, level->file);
	if (writer->function_sources[label] == NONE)
		writer->function_sources[label] = source;
	return writer->function_sources[label] == source ? level->line : NONE;
}

struct frame_columns {
	struct number_column addresses, depths, categories, functions, symbols, lines;
};

static void add_frames(struct table_writer *writer, const struct location *location,
		       struct frame_columns *columns)
{
	const struct labels *labels = &writer->tables->labels;
	size_t index = (size_t)(location - labels->profile->locations.items);
	const struct level *real = location_real_level(location);

	for (uint32_t depth = 0; depth < location->level_count; depth++) {
		const struct level *level = real - depth;
		uint32_t label = labels->levels[labels->first_level[index] + depth];

		column_add(&columns->addresses, frame_address(location));
		column_add(&columns->depths, depth);
		/* The profiler has a badge of its own for inlined frames. */
		column_add(
			&columns->categories,
			location->binary->holds_methods
				? label_kind_of_execution(location->binary->execution)
				: labels->all.items[labels->of_function[real->function->id]]->kind);
		column_add(&columns->functions, label);
		column_add(&columns->symbols,
			   location->symbol ? writer->native_symbols[location->symbol->id] : NONE);
		column_add(&columns->lines, line_of(writer, level, label));
	}
}

static void add_wait_frame(uint32_t label, struct frame_columns *columns)
{
	column_add(&columns->addresses, NONE);
	column_add(&columns->depths, 0);
	column_add(&columns->categories, IDLE_CATEGORY);
	column_add(&columns->functions, label);
	column_add(&columns->symbols, NONE);
	column_add(&columns->lines, NONE);
}

static void write_frame_table(struct table_writer *writer)
{
	struct frame_columns columns = { 0 };
	struct json *json = writer->json;
	size_t count;

	vector_for_each(location, &writer->tables->profile->locations)
		add_frames(writer, location, &columns);
	vector_for_each(label, &writer->tables->wait_labels)
		add_wait_frame(*label, &columns);
	count = columns.functions.cells.count;
	open_table(json, "frameTable", count);
	write_column(json, "address", &columns.addresses, "-1");
	write_column(json, "inlineDepth", &columns.depths, "null");
	write_column(json, "category", &columns.categories, "null");
	write_column(json, "func", &columns.functions, "null");
	write_column(json, "nativeSymbol", &columns.symbols, "null");
	write_column(json, "line", &columns.lines, "null");
	json_repeat(json_key(json, "subcategory"), "0", count);
	json_repeat(json_key(json, "innerWindowID"), "0", count);
	json_repeat(json_key(json, "column"), "null", count);
	json_close(json, '}');
}

static void write_function_table(struct table_writer *writer)
{
	const struct labels *labels = &writer->tables->labels;
	struct number_column names = { 0 }, resources = { 0 }, sources = { 0 };
	struct json *json = writer->json;
	size_t count = labels->all.count;

	vector_for_each(label, &labels->all) {
		column_add(&names, string_table_add(&writer->strings, (*label)->name));
		column_add(&resources, (*label)->function
					       ? library_of(writer, (*label)->function->binary)
					       : NONE);
		column_add(&sources, writer->function_sources[(*label)->id]);
	}
	open_table(json, "funcTable", count);
	write_column(json, "name", &names, "null");
	write_column(json, "resource", &resources, "-1");
	write_column(json, "source", &sources, "null");
	json_repeat(json_key(json, "isJS"), "false", count);
	json_repeat(json_key(json, "relevantForJS"), "false", count);
	json_repeat(json_key(json, "lineNumber"), "null", count);
	json_repeat(json_key(json, "columnNumber"), "null", count);
	json_close(json, '}');
}

static void write_resources(struct table_writer *writer)
{
	struct number_column names = { 0 }, libraries = { 0 };
	struct json *json = writer->json;
	size_t count = writer->libraries.count;

	for (size_t i = 0; i < count; i++) {
		column_add(&names,
			   string_table_add(&writer->strings, writer->libraries.items[i]->name));
		column_add(&libraries, i);
	}
	open_table(json, "resourceTable", count);
	write_column(json, "name", &names, "null");
	write_column(json, "lib", &libraries, "null");
	json_repeat(json_key(json, "host"), "null", count);
	json_repeat(json_key(json, "type"), RESOURCE_LIBRARY, count);
	json_close(json, '}');
}

static void write_sources(struct table_writer *writer)
{
	struct number_column names = { 0 };

	vector_for_each(path, &writer->sources.strings)
		column_add(&names, string_table_add(&writer->strings, *path));
	open_table(writer->json, "sources", names.cells.count);
	json_repeat(json_key(writer->json, "id"), "null", names.cells.count);
	write_column(writer->json, "filename", &names, "null");
	json_close(writer->json, '}');
}

/* Breakpad reads a build id's first 16 bytes as a GUID in the file's byte order, then adds age 0.
 */
static void write_breakpad_id(struct json *json, const struct build_id *id, bool big_endian)
{
	static const uint8_t swapped[GUID_SIZE] = { 3, 2, 1,  0,  5,  4,  7,  6,
						    8, 9, 10, 11, 12, 13, 14, 15 };
	AUTO_BUFFER struct buffer text = { 0 };

	for (size_t i = 0; i < GUID_SIZE; i++)
		buffer_format(&text, "%02X", id->bytes[big_endian ? i : swapped[i]]);
	buffer_add_char(&text, '0');
	json_string(json, buffer_string(&text));
}

static void write_library(struct json *json, const struct profile_binary *binary)
{
	const struct build_id *id = &binary->build_id;
	const struct profile_host *host = binary->recording->host;

	json_open(json, '{');
	json_string(json_key(json, "name"), binary->name);
	json_string(json_key(json, "debugName"), binary->name);
	json_string(json_key(json, "path"), binary->path);
	json_string(json_key(json, "debugPath"), binary->path);
	write_breakpad_id(json_key(json, "breakpadId"), id, host->big_endian);
	json_string(json_key(json, "codeId"), id->size ? build_id_format(id).hex : NULL);
	json_string(json_key(json, "arch"), host->machine ?: "");
	json_close(json, '}');
}

/* Each table adds to those that are written after it. */
static void write_shared(struct table_writer *writer)
{
	struct json *json = writer->json;

	json_open(json_key(json, "shared"), '{');
	write_stack_table(&writer->tables->stacks, json);
	write_native_symbols(writer);
	write_frame_table(writer);
	write_function_table(writer);
	write_resources(writer);
	write_sources(writer);
	json_open(json_key(json, "stringArray"), '[');
	vector_for_each(string, &writer->strings.strings)
		json_string(json, *string);
	json_close(json, ']');
	json_close(json, '}');
}

void firefox_tables_write(const struct firefox_tables *tables, struct json *json)
{
	AUTO_FREE uint64_t *sources = must_zalloc(tables->labels.all.count, sizeof(uint64_t));
	AUTO_FREE uint64_t *symbols = must_zalloc(tables->profile->symbols.count, sizeof(uint64_t));
	struct table_writer writer = { .tables = tables,
				       .json = json,
				       .function_sources = sources,
				       .native_symbols = symbols };

	for (size_t i = 0; i < tables->labels.all.count; i++)
		sources[i] = NONE;
	write_shared(&writer);
	json_open(json_key(json, "libs"), '[');
	vector_for_each(binary, &writer.libraries)
		write_library(json, *binary);
	json_close(json, ']');

	string_table_free(&writer.strings);
	string_table_free(&writer.sources);
	vector_free(&writer.libraries);
	table_free(&writer.library_numbers);
}
