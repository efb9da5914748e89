#include "locate/jit/jitdump.h"

#include "base/sort.h"
#include "base/table.h"
#include "locate/jit/jitdump_lines.h"

#define JITDUMP_MAGIC 0x4a695444
#define JITDUMP_HEADER_SIZE 40
#define JITDUMP_COUNTS_CYCLES 1
#define RECORD_PREFIX_SIZE 16
/* Where functions go that share their place: far from real code, and each beyond a call's reach. */
#define SPARE_ADDRESSES ((uint64_t)1 << 62)
#define SPARE_SHIFT 32
/* V8 is the only runtime to write this in the padding of the header. */
#define V8_PADDING 0xdeadbeef

enum jitdump_record_type {
	JIT_CODE_LOAD,
	JIT_CODE_MOVE,
	JIT_CODE_DEBUG_INFO,
};

struct jitdump_parser {
	struct jitdump *dump;
	struct table by_code_index; /* 1 + the function's number. */
	struct bytes lines;	    /* For the next load, which must be at lines_start. */
	uint64_t lines_start;
};

/* Until the addresses are settled, a load holds its function's number as its address. */
static void add_load(struct jitdump *dump, int32_t pid, uint64_t time, uint64_t start,
		     size_t number)
{
	uint64_t size = dump->functions.items[number].code.size;

	if (start + size > start && start + size < SPARE_ADDRESSES)
		vector_push(&dump->loads,
			    (struct jit_load){ time, start, size, .address = number, .pid = pid });
}

static void read_load(struct jitdump_parser *parser, uint64_t time, struct cursor *c)
{
	struct jit_function function = { .number = parser->dump->functions.count };
	uint64_t size, code_index;
	int32_t pid = (int32_t)cursor_u32(c);

	cursor_skip(c, sizeof(uint32_t) + sizeof(uint64_t)); /* tid and vma */
	function.address = function.start = cursor_u64(c);
	size = cursor_u64(c);
	code_index = cursor_u64(c);
	function.name = cursor_string(c);
	function.code = cursor_bytes(c, size);
	if (!function.code.size)
		return;
	if (parser->lines_start == function.start)
		function.lines = parser->lines;
	parser->lines = (struct bytes){ 0 };
	jit_lines_find_script(parser->dump, &function);
	vector_push(&parser->dump->functions, function);
	if (!table_get(&parser->by_code_index, code_index))
		table_put(&parser->by_code_index, code_index, (void *)(function.number + 1));
	add_load(parser->dump, pid, time, function.start, function.number);
}

static void read_move(struct jitdump_parser *parser, uint64_t time, struct cursor *c)
{
	uint64_t start;
	size_t known;
	int32_t pid = (int32_t)cursor_u32(c);

	cursor_skip(c, sizeof(uint32_t) + 2 * sizeof(uint64_t)); /* tid, vma, old place */
	start = cursor_u64(c);
	cursor_u64(c);
	known = (size_t)table_get(&parser->by_code_index, cursor_u64(c));
	if (known && !c->overrun)
		add_load(parser->dump, pid, time, start, known - 1);
}

static bool read_record(struct jitdump_parser *parser, struct cursor *file)
{
	uint32_t type = cursor_u32(file), size = cursor_u32(file);
	uint64_t time = cursor_u64(file);
	struct cursor c = cursor_split(file, (uint64_t)size - RECORD_PREFIX_SIZE);

	if (file->overrun)
		return false;
	if (type == JIT_CODE_LOAD) {
		read_load(parser, time, &c);
	} else if (type == JIT_CODE_MOVE) {
		read_move(parser, time, &c);
	} else if (type == JIT_CODE_DEBUG_INFO) {
		parser->lines_start = cursor_u64(&c);
		parser->lines = cursor_bytes(&c, cursor_left(&c));
	}
	return true;
}

struct placed_load {
	uint64_t start;
	struct jit_load *load;
};

static void mark_shared_loads(struct jitdump *dump)
{
	AUTO_FREE struct placed_load *places = must_zalloc(dump->loads.count, sizeof(*places));
	struct jit_load *furthest = NULL;

	for (size_t i = 0; i < dump->loads.count; i++)
		places[i] =
			(struct placed_load){ dump->loads.items[i].start, &dump->loads.items[i] };
	sort_by_leading_u64(places, dump->loads.count, sizeof(*places));
	for (size_t i = 0; i < dump->loads.count; i++) {
		struct jit_load *load = places[i].load;
		uint64_t end = furthest ? furthest->start + furthest->size : 0;

		if (furthest && load->start < end)
			load->is_shared = furthest->is_shared = true;
		if (load->start + load->size > end)
			furthest = load;
	}
}

static void settle_addresses(struct jitdump *dump)
{
	struct jit_function *functions = dump->functions.items;

	mark_shared_loads(dump);
	vector_for_each(load, &dump->loads) {
		if (load->is_shared)
			functions[load->address].address =
				SPARE_ADDRESSES + (load->address << SPARE_SHIFT);
	}
	vector_for_each(load, &dump->loads)
		load->address = functions[load->address].address;
	sort_by_leading_u64(functions, dump->functions.count, sizeof(*functions));
	sort_by_leading_u64(dump->loads.items, dump->loads.count, sizeof(struct jit_load));
}

static bool read_header(struct cursor *c, struct jitdump *dump)
{
	uint32_t magic = cursor_u32(c), size;

	c->swap = dump->swap = magic != JITDUMP_MAGIC;
	cursor_u32(c); /* version */
	size = cursor_u32(c);
	cursor_u32(c); /* machine */
	dump->is_from_v8 = cursor_u32(c) == V8_PADDING;
	cursor_skip(c, sizeof(uint32_t) + sizeof(uint64_t)); /* pid and time */
	dump->counts_cycles = cursor_u64(c) & JITDUMP_COUNTS_CYCLES;
	cursor_skip(c, (uint64_t)size - JITDUMP_HEADER_SIZE);
	return !c->overrun && (magic == JITDUMP_MAGIC || bswap_32(magic) == JITDUMP_MAGIC);
}

bool jitdump_parse(const char *name, struct bytes file, struct jitdump *out, struct error *err)
{
	struct cursor c = cursor_over(file, false);
	struct jitdump_parser parser = { .dump = out };

	*out = (struct jitdump){ 0 };
	if (!read_header(&c, out))
		return error_set(err, ERROR_FORMAT, "%s does not begin as a jitdump file does",
				 name);
	while (cursor_left(&c))
		out->is_cut = !read_record(&parser, &c);
	table_free(&parser.by_code_index);
	out->has_shifted_lines = jit_lines_are_shifted(out);
	settle_addresses(out);
	return true;
}

void jitdump_free(struct jitdump *dump)
{
	vector_free(&dump->functions);
	vector_free(&dump->loads);
	arena_free(&dump->scripts);
}

void jitdump_add_symbols(const struct jitdump *dump, struct symtab *tab)
{
	vector_for_each(function, &dump->functions) {
		if (*function->name && function->address + function->code.size > function->address)
			vector_push(&tab->symbols,
				    (struct symbol){ .start = function->address,
						     .end = function->address + function->code.size,
						     .name = function->name });
	}
}

static const struct jit_function *function_at(const struct jitdump *dump, uint64_t address)
{
	const struct jit_function *all = dump->functions.items;
	size_t count = count_at_or_below(all, dump->functions.count, sizeof(*all), address);

	return count && address - all[count - 1].address < all[count - 1].code.size
		       ? &all[count - 1]
		       : NULL;
}

struct bytes jitdump_code(const struct jitdump *dump, uint64_t address)
{
	const struct jit_function *function = function_at(dump, address);

	return function ? bytes_slice(function->code, address - function->address, UINT64_MAX)
			: (struct bytes){ 0 };
}

void jitdump_source_chain(const struct jitdump *dump, uint64_t address, struct source_chain *out)
{
	const struct jit_function *function = function_at(dump, address);

	out->count = function &&
		     jit_lines_find(dump, function, address - function->address, out->frames);
}
