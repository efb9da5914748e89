#include "pipeline/memory_dimensions.h"

#include "perfdata/topology.h"
#include "pipeline/batch.h"
#include "unwind/data_place.h"

#define SAMPLE_FIELD_DIMENSION(name, field) \
	static uint64_t read_##name(const struct sample_question *question) \
	{ \
		return question->entry->sample.field; \
	} \
	const struct dimension dimension_##name = { #name, .number = read_##name }

SAMPLE_FIELD_DIMENSION(weight, weight);
SAMPLE_FIELD_DIMENSION(instruction_latency, instruction_latency);
SAMPLE_FIELD_DIMENSION(retire_latency, retire_latency);
SAMPLE_FIELD_DIMENSION(data_source, data_source);
SAMPLE_FIELD_DIMENSION(data_address, address);
SAMPLE_FIELD_DIMENSION(physical_address, physical_address);
SAMPLE_FIELD_DIMENSION(data_page_size, data_page_size);
SAMPLE_FIELD_DIMENSION(code_page_size, code_page_size);
SAMPLE_FIELD_DIMENSION(transaction, transaction);

static struct data_place place_of(const struct sample_question *question)
{
	const struct entry *entry = question->entry;

	return data_place_find(&entry->view, entry->record.mode, entry->sample.address);
}

static void read_binary(const struct sample_question *question, struct buffer *text)
{
	struct data_place place = place_of(question);

	if (place.binary)
		buffer_add_text(text, place.binary->name);
}

const struct dimension dimension_data_binary = { "data_binary", .text = read_binary };

static void read_symbol(const struct sample_question *question, struct buffer *text)
{
	struct data_place place = place_of(question);
	const struct symbol *symbol = data_place_name(&place).symbol;

	if (symbol)
		buffer_add_text(text, binary_display_name(place.binary, symbol->name));
}

const struct dimension dimension_data_symbol = { "data_symbol", .text = read_symbol };

static uint64_t read_symbol_offset(const struct sample_question *question)
{
	struct data_place place = place_of(question);
	struct data_name name = data_place_name(&place);

	return name.is_function ? OFFSET_IN_FUNCTION : name.symbol ? name.offset : 0;
}

const struct dimension dimension_data_symbol_offset = { "data_symbol_offset",
							.number = read_symbol_offset };

static uint64_t read_line(const struct sample_question *question)
{
	return place_of(question).offset & -topology_cache_line(question->session->info);
}

const struct dimension dimension_data_line = { "data_line", .number = read_line };

static uint64_t read_owner(const struct sample_question *question)
{
	struct data_place place = place_of(question);
	uint64_t owner = place.is_shared ? OWNER_IS_SHARED : 0;

	if (place.is_shared_mapping)
		owner |= OWNER_IS_SHARED_MAPPING;
	if (place.binary)
		owner |= hash_string(place.binary->identity.path) << OWNER_FLAG_BITS |
			 OWNER_IS_MAPPED;
	return owner;
}

const struct dimension dimension_data_owner = { "data_owner", .number = read_owner };
