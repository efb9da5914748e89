/* The sums of memory accesses: mean weights, and a row's share broken down by how it was served. */
#include "model/report/key_groups.h"
#include "perfdata/data_source.h"
#include "pipeline/memory_dimensions.h"

/* A breakdown's part takes the sources whose field has these values in the bits of care. */
struct source_class {
	unsigned value, care;
};

struct breakdown {
	uint64_t field;
	struct source_class classes[MOST_KEY_PARTS]; /* The first that fits counts. */
};

static void add_weight(const struct key_input *input, uint64_t *parts)
{
	*parts += input_cell(input).number * input->tally->samples;
}

/* The last class is left zeroed, and so takes all the rest. */
static void add_to_class(const struct key_input *input, uint64_t *parts)
{
	const struct breakdown *breakdown = input->key->context;
	unsigned field = source_field(input_cell(input).number, breakdown->field);
	size_t i = 0;

	while ((field & breakdown->classes[i].care) != breakdown->classes[i].value)
		i++;
	parts[i] += input->tally->period;
}

/* clang-format off */
#define IS(value) { value, ~0U }
#define HAS(flag) { flag, flag }
/* clang-format on */

static const struct breakdown operations = {
	SOURCE_OPERATION,
	{ IS(ACCESS_LOAD), IS(ACCESS_STORE), IS(ACCESS_LOAD | ACCESS_STORE), HAS(ACCESS_PREFETCH),
	  HAS(ACCESS_EXECUTE) },
};
static const struct key_parts operation_parts = {
	add_to_class, 6, { "Load", "Store", "Ld+St", "Pfetch", "Exec", "Other" }
};

static const struct breakdown caches = {
	SOURCE_LEVEL_NUMBER,
	{ IS(LEVEL_L1), IS(LEVEL_L2), IS(LEVEL_L3), IS(LEVEL_L4), IS(LEVEL_FILL_BUFFER),
	  IS(LEVEL_L2_MISS_BUFFER) },
};
static const struct key_parts cache_parts = {
	add_to_class, 7, { "L1", "L2", "L3", "L4", "L1-buf", "L2-buf", "Other" }
};

static const struct breakdown memories = {
	SOURCE_LEVEL_NUMBER,
	{ IS(LEVEL_RAM), IS(LEVEL_MEMORY_SIDE_CACHE), IS(LEVEL_UNCACHED), IS(LEVEL_CXL),
	  IS(LEVEL_IO), IS(LEVEL_PERSISTENT) },
};
static const struct key_parts memory_parts = {
	add_to_class, 7, { "RAM", "MSC", "Uncach", "CXL", "IO", "PMEM", "Other" }
};

static const struct breakdown snoops = {
	SOURCE_SNOOP,
	{ IS(SNOOP_HIT), IS(SNOOP_HIT_MODIFIED), IS(SNOOP_MISS) },
};
static const struct key_parts snoop_parts = { add_to_class, 4, { "Hit", "HitM", "Miss", "Other" } };

static const struct breakdown tlbs = {
	SOURCE_TLB,
	{ IS(TLB_L1 | OUTCOME_HIT), IS(TLB_L2 | OUTCOME_HIT), IS(TLB_L1 | TLB_L2 | OUTCOME_HIT),
	  HAS(OUTCOME_MISS) },
};
static const struct key_parts tlb_parts = { add_to_class,
					    5,
					    { "L1-Hit", "L2-Hit", "L?-Hit", "Miss", "Other" } };

static const struct key_parts weight_parts = { add_weight, .count = 1 };

#define MEAN(column) \
	SCOPE_SUM, VALUE_MEAN, .dimension = &(column), .sum = SUM_SAMPLES, .parts = &weight_parts, \
			       .sample_field = SAMPLE_WEIGHT | SAMPLE_WEIGHT_STRUCT, \
			       .record_flag = "-W"
#define BREAKDOWN(classes, titles) \
	SCOPE_SUM, VALUE_BREAKDOWN, .dimension = &dimension_data_source, .sum = SUM_PERIOD, \
				    .context = &(classes), .parts = &(titles), \
				    .sample_field = SAMPLE_DATA_SRC, .record_flag = "-d"

/* Some have the name of a key that splits rows. -F means these, and --sort the others. */
static const struct sort_key keys[] = {
	{ "weight1", "Weight1", MEAN(dimension_weight) },
	{ "weight2", "Weight2", MEAN(dimension_instruction_latency) },
	{ "weight3", "Weight3", MEAN(dimension_retire_latency) },
	{ "ins_lat", "Weight2", MEAN(dimension_instruction_latency) },
	{ "retire_lat", "Weight3", MEAN(dimension_retire_latency) },
	{ "p_stage_cyc", "Weight3", MEAN(dimension_retire_latency) },
	{ "op", "Mem Op", BREAKDOWN(operations, operation_parts) },
	{ "cache", "Cache", BREAKDOWN(caches, cache_parts) },
	{ "memory", "Memory", BREAKDOWN(memories, memory_parts) },
	{ "snoop", "Snoop", BREAKDOWN(snoops, snoop_parts) },
	{ "dtlb", "D-TLB", BREAKDOWN(tlbs, tlb_parts) },
};

const struct key_group memory_sums = { keys, ARRAY_SIZE(keys) };
