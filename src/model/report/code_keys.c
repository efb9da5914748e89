/* The sort keys that say where in the code a sample, or one of its callers, was. */
#include "model/report/key_groups.h"

struct key_value key_read_binary(const struct key_input *input)
{
	return value_of_text(input->site.level->function->binary->name);
}

struct key_value key_read_symbol(const struct key_input *input)
{
	const struct function *function = input->site.level->function;

	return (struct key_value){ .type = VALUE_FUNCTION,
				   .identity = function->namesake,
				   .function = function };
}

struct key_value key_read_symbol_offset(const struct key_input *input)
{
	const struct location *location = input->site.location;
	const struct function *function = location_real_level(location)->function;

	return (struct key_value){ .type = function->symbol ? VALUE_FUNCTION_OFFSET
							    : VALUE_FUNCTION,
				   .number = function->symbol ? location->symbol_offset : 0,
				   .identity = function->namesake,
				   .function = function };
}

static struct key_value read_symbol_size(const struct key_input *input)
{
	const struct profile_symbol *symbol = input->site.location->symbol;

	return value_unless_zero(VALUE_SIZE, symbol ? symbol->end - symbol->start : 0);
}

/* A function's inlined copies share a row with the function itself. */
static struct key_value read_innermost_function(const struct key_input *input)
{
	const struct function *function = input->site.inner->function;

	return (struct key_value){ .type = VALUE_FUNCTION_NAME,
				   .number = function->is_found ? function->id
					     : function->name	? function->declaration
								: function->offset,
				   .text = function->name,
				   .identity = function->binary->namesake->id,
				   .function = function };
}

struct key_value key_read_source_line(const struct key_input *input)
{
	return site_source_line(&input->site, input->values->settings->full_source_path);
}

static struct key_value read_source_file(const struct key_input *input)
{
	struct key_value line = key_read_source_line(input);

	return line.type == VALUE_SOURCE_LINE
		       ? (struct key_value){ .type = VALUE_SOURCE_FILE, .text = line.text }
		       : value_of_text(NULL);
}

static struct key_value read_address(const struct key_input *input)
{
	return value_of_number(VALUE_ADDRESS, input->site.location->run_time_address);
}

static struct key_value read_execution(const struct key_input *input)
{
	const struct profile_binary *binary = input->site.location->binary;

	return value_of_text(binary->kind == BINARY_NO_FILE ? NULL
							    : execution_name(binary->execution));
}

static const struct sort_key keys[] = {
	{ "dso", "Shared Object", SCOPE_FUNCTION, VALUE_TEXT, key_read_binary, .release = 1 },
	{ "symbol", "Symbol", SCOPE_FUNCTION, VALUE_FUNCTION, key_read_symbol, .release = 1 },
	{ "symoff", "Symbol Offset", SCOPE_CODE, VALUE_FUNCTION_OFFSET, key_read_symbol_offset,
	  .release = 1 },
	{ "symbol_size", "Symbol size", SCOPE_CODE, VALUE_SIZE, read_symbol_size,
	  .absent = "unknown", .release = 1 },
	{ "inline", "Innermost Function", SCOPE_CODE, VALUE_FUNCTION_NAME, read_innermost_function,
	  .needs = NEEDS_INLINES, .release = 1 },
	{ "srcline", "Source:Line", SCOPE_CODE, VALUE_SOURCE_LINE, key_read_source_line,
	  .needs = NEEDS_LINES, .absent = "??:0", .release = 1 },
	{ "srcfile", "Source File", SCOPE_CODE, VALUE_SOURCE_FILE, read_source_file,
	  .needs = NEEDS_LINES, .release = 1 },
	{ "addr", "Address", SCOPE_CODE, VALUE_ADDRESS, read_address, .release = 1 },
	{ "execution", "Execution", SCOPE_CODE, VALUE_TEXT, read_execution, .absent = "unknown" },
};

const struct key_group code_keys = { keys, ARRAY_SIZE(keys) };
