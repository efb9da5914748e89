/* The sort keys of a sampled memory access: what it cost, how it was served and what it touched. */
#include "model/report/memory_keys.h"

#include "model/report/key_groups.h"
#include "perfdata/data_source.h"
#include "pipeline/memory_dimensions.h"

#define ADDRESS_COLUMN 22
#define PAGE_MASK \
	0xfff /* A file is mapped in whole pages, so it keeps these bits of an address. \
	       */

/* The bits of a data source that a key shows, and those among them that order its rows. */
struct source_bits {
	uint64_t shown, ordering;
};

static union tally_cell cell_of(const struct key_input *input, const struct dimension *dimension)
{
	return tally_cell(input->values->profile, input->tally, dimension->name);
}

static struct key_value read_ascending(const struct key_input *input)
{
	uint64_t number = input_cell(input).number;

	return (struct key_value){ .type = input->key->type, .number = number, .rank = number };
}

static struct key_value read_descending(const struct key_input *input)
{
	uint64_t number = input_cell(input).number;

	return (struct key_value){ .type = input->key->type, .number = number, .rank = ~number };
}

static struct key_value read_source(const struct key_input *input)
{
	const struct source_bits *bits = input->key->context;
	uint64_t source = input_cell(input).number;

	return (struct key_value){ .type = input->key->type,
				   .number = source & bits->shown,
				   .rank = source & bits->ordering };
}

static char mode_mark(const struct key_input *input)
{
	static const char marks[] = { [CPU_MODE_UNKNOWN] = '.',	     [CPU_MODE_KERNEL] = 'k',
				      [CPU_MODE_USER] = '.',	     [CPU_MODE_HYPERVISOR] = 'H',
				      [CPU_MODE_GUEST_KERNEL] = 'g', [CPU_MODE_GUEST_USER] = 'u' };

	return marks[input->tally->mode];
}

static struct key_value read_physical_address(const struct key_input *input)
{
	struct key_value value = read_ascending(input);

	value.place.mark = mode_mark(input);
	return value;
}

static struct key_value read_data_symbol(const struct key_input *input)
{
	struct key_value value = read_physical_address(input);
	uint64_t offset = cell_of(input, &dimension_data_symbol_offset).number;

	value.text = value.place.symbol = cell_of(input, &dimension_data_symbol).text;
	value.place.has_offset = offset != OFFSET_IN_FUNCTION;
	value.place.offset = (int64_t)offset;
	return value;
}

/* Variables that share a line share its row, which is named after the first of them. */
static struct key_value read_cache_line(const struct key_input *input)
{
	const struct profile_task *task = input->values->profile->tasks.items[input->tally->task];
	uint64_t owner = cell_of(input, &dimension_data_owner).number;
	uint64_t line = cell_of(input, &dimension_data_line).number;
	struct key_value value = read_data_symbol(input);

	value.place.offset =
		(int64_t)((uint64_t)value.place.offset - ((value.number - line) & PAGE_MASK));
	if (!(owner & OWNER_IS_MAPPED))
		value.place.mark = 'X';
	else if (owner & OWNER_IS_SHARED_MAPPING)
		value.place.mark = 's';
	value.text = NULL;
	value.number = value.rank = line;
	value.identity = hash_combine(owner, owner & OWNER_IS_SHARED ? task->host->id
								     : process_number(task));
	return value;
}

static struct key_value read_data_binary(const struct key_input *input)
{
	return (struct key_value){ .type = VALUE_DATA_BINARY, .text = input_cell(input).text };
}

static struct key_value read_instruction(const struct key_input *input)
{
	const struct location *location = input->site.location;
	const struct function *function = location_real_level(location)->function;

	return (struct key_value){
		.type = VALUE_PLACE,
		.number = location->run_time_address,
		.identity = function->namesake,
		.rank = location->run_time_address,
		.place = { function->name,
			   .mark = binary_kind_is_kernel(function->binary->kind) ? 'k' : '.' },
	};
}

#define WEIGHT(column) \
	SCOPE_SAMPLE, VALUE_NUMBER, read_descending, \
		.dimension = &(column), .sample_field = SAMPLE_WEIGHT | SAMPLE_WEIGHT_STRUCT, \
		.record_flag = "-W"
#define SOURCE(type, shown, ordering) \
	SCOPE_SAMPLE, type, read_source, \
		.dimension = &dimension_data_source, \
		.context = &(const struct source_bits){ shown, ordering }, \
		.sample_field = SAMPLE_DATA_SRC, .record_flag = "-d"
#define DIMENSIONS(...) ((const struct dimension *const[]){ __VA_ARGS__, NULL })

static const struct sort_key keys[] = {
	{ "local_weight", "Local Weight", WEIGHT(dimension_weight) },
	{ "weight", "Weight", WEIGHT(dimension_weight), .width = 12, .shows_total = true },
	{ "local_ins_lat", "Local INSTR Latency", WEIGHT(dimension_instruction_latency) },
	{ "ins_lat", "INSTR Latency", WEIGHT(dimension_instruction_latency), .shows_total = true },
	{ "local_p_stage_cyc", "Local Pipeline Stage Cycle", WEIGHT(dimension_retire_latency) },
	{ "p_stage_cyc", "Pipeline Stage Cycle", WEIGHT(dimension_retire_latency),
	  .shows_total = true },
	{ "local_retire_lat", "Local Pipeline Stage Cycle", WEIGHT(dimension_retire_latency) },
	{ "retire_lat", "Pipeline Stage Cycle", WEIGHT(dimension_retire_latency),
	  .shows_total = true },

	{ "mem", "Memory access",
	  SOURCE(VALUE_ACCESS_LEVEL,
		 SOURCE_LEVEL_FLAGS | SOURCE_LEVEL_NUMBER | SOURCE_REMOTE | SOURCE_HOPS,
		 SOURCE_LEVEL_FLAGS),
	  .width = 39 },
	{ "snoop", "Snoop",
	  SOURCE(VALUE_ACCESS_SNOOP, SOURCE_SNOOP | SOURCE_MORE_SNOOP, SOURCE_SNOOP), .width = 12 },
	{ "tlb", "TLB access", SOURCE(VALUE_ACCESS_TLB, SOURCE_TLB, SOURCE_TLB), .width = 22 },
	{ "locked", "Locked", SOURCE(VALUE_ACCESS_LOCK, SOURCE_LOCK, SOURCE_LOCK) },
	{ "blocked", "Blocked", SOURCE(VALUE_ACCESS_BLOCKING, SOURCE_BLOCKED, SOURCE_BLOCKED),
	  .width = 10 },

	{ "symbol_daddr", "Data Symbol", SCOPE_SAMPLE, VALUE_PLACE, read_data_symbol,
	  .dimension = &dimension_data_address,
	  .more_dimensions = DIMENSIONS(&dimension_data_symbol, &dimension_data_symbol_offset),
	  .width = ADDRESS_COLUMN, .sample_field = SAMPLE_ADDR, .record_flag = "-d" },
	{ "dso_daddr", "Data Object", SCOPE_SAMPLE, VALUE_DATA_BINARY, read_data_binary,
	  .dimension = &dimension_data_binary, .sample_field = SAMPLE_ADDR, .record_flag = "-d" },
	{ "dcacheline", "Data Cacheline", SCOPE_SAMPLE, VALUE_CACHE_LINE, read_cache_line,
	  .dimension = &dimension_data_address,
	  .more_dimensions = DIMENSIONS(&dimension_data_symbol, &dimension_data_symbol_offset,
					&dimension_data_line, &dimension_data_owner),
	  .width = ADDRESS_COLUMN, .sample_field = SAMPLE_ADDR, .record_flag = "-d" },
	{ "symbol_iaddr", "Code Symbol", SCOPE_CODE, VALUE_PLACE, read_instruction,
	  .width = ADDRESS_COLUMN },
	{ "phys_daddr", "Data Physical Address", SCOPE_SAMPLE, VALUE_PHYSICAL_ADDRESS,
	  read_physical_address, .dimension = &dimension_physical_address, .width = ADDRESS_COLUMN,
	  .sample_field = SAMPLE_PHYS_ADDR, .record_flag = "--phys-data" },
	{ "data_page_size", "Data Page Size", SCOPE_SAMPLE, VALUE_PAGE_SIZE, read_ascending,
	  .dimension = &dimension_data_page_size, .width = ADDRESS_COLUMN,
	  .sample_field = SAMPLE_DATA_PAGE_SIZE, .record_flag = "--data-page-size" },
	{ "code_page_size", "Code Page Size", SCOPE_SAMPLE, VALUE_PAGE_SIZE, read_ascending,
	  .dimension = &dimension_code_page_size, .sample_field = SAMPLE_CODE_PAGE_SIZE,
	  .record_flag = "--code-page-size" },
	{ "transaction", "Transaction", SCOPE_SAMPLE, VALUE_TRANSACTION, read_descending,
	  .dimension = &dimension_transaction, .width = 27, .sample_field = SAMPLE_TRANSACTION,
	  .record_flag = "--transaction" },
};

const struct key_group memory_keys = { keys, ARRAY_SIZE(keys) };

/* The second and third weights count other things on each kind of CPU, and are titled so. */
static const struct {
	const char *family;
	struct sort_key key;
} own_titles[] = {
	{ "x86",
	  { "local_p_stage_cyc", "Local Retire Latency", WEIGHT(dimension_retire_latency) } },
	{ "x86",
	  { "p_stage_cyc", "Retire Latency", WEIGHT(dimension_retire_latency),
	    .shows_total = true } },
	{ "ppc",
	  { "local_ins_lat", "Finish Cyc", WEIGHT(dimension_instruction_latency), .width = 13 } },
	{ "ppc",
	  { "ins_lat", "Global Finish_cyc", WEIGHT(dimension_instruction_latency),
	    .shows_total = true } },
	{ "ppc",
	  { "local_p_stage_cyc", "Dispatch Cyc", WEIGHT(dimension_retire_latency), .width = 13 } },
	{ "ppc",
	  { "p_stage_cyc", "Global Dispatch_cyc", WEIGHT(dimension_retire_latency),
	    .shows_total = true } },
};

const struct sort_key *memory_key_on(const struct sort_key *key, const char *machine)
{
	bool is_i386 = machine && machine[0] == 'i' && string_ends_with(machine, "86");

	for (size_t i = 0; machine && !key_is_sum(key) && i < ARRAY_SIZE(own_titles); i++) {
		if (string_starts_with(is_i386 ? "x86" : machine, own_titles[i].family) &&
		    string_equals(own_titles[i].key.name, key->name))
			return &own_titles[i].key;
	}
	return key;
}
