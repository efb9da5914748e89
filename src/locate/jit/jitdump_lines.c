#include "locate/jit/jitdump_lines.h"

#include "base/strings.h"

/* What an entry has for a file name when the last one holds. */
#define SAME_FILE "\xff"
/* V8 and LLVM add the size of the ELF header that `perf inject` would write to each address. */
#define LINE_SHIFT 0x40
/* Past the count, and the first entry's address, line and column. */
#define FIRST_NAME_OFFSET 24

/* Where the ":NUMBER" that ends this text begins, or end if it has none. */
static const char *before_number(const char *start, const char *end)
{
	const char *colon = memrchr(start, ':', (size_t)(end - start));

	return colon && colon + 1 + strspn(colon + 1, "0123456789") == end ? colon : end;
}

/* V8 names a function "JS:*NAME SCRIPT:LINE:COLUMN"; in node 18, without the column. */
static struct bytes script_in_name(const char *name)
{
	const char *start = strstr(name, " /") ? strstr(name, " /") : strrchr(name, ' ');
	const char *end = name + strlen(name);
	const char *line = start ? before_number(start, before_number(start, end)) : end;

	if (line == end)
		return (struct bytes){ 0 };
	return (struct bytes){ (const uint8_t *)start + 1, (size_t)(line - start) - 1 };
}

/* For a script's name, node may write as many bytes of other memory, NULs among them. */
void jit_lines_find_script(struct jitdump *dump, struct jit_function *function)
{
	struct bytes script, written;

	if (!dump->is_from_v8 || !function->lines.size)
		return;
	script = script_in_name(function->name);
	written = bytes_slice(function->lines, FIRST_NAME_OFFSET, script.size + 1);
	if (script.size && written.size > script.size && !written.data[script.size] &&
	    memcmp(written.data, script.data, script.size) != 0)
		function->script =
			arena_strndup(&dump->scripts, (const char *)script.data, script.size);
}

/* LLVM does not sign its dumps. But its tables begin with the code, so they show the shift. */
bool jit_lines_are_shifted(const struct jitdump *dump)
{
	bool is_shown = false;

	if (dump->is_from_v8)
		return true;
	vector_for_each(function, &dump->functions) {
		struct cursor c = cursor_over(function->lines, dump->swap);
		uint64_t count = cursor_u64(&c), first = cursor_u64(&c) - function->start;

		if (!count || c.overrun)
			continue;
		if (first < LINE_SHIFT)
			return false;
		is_shown |= first == LINE_SHIFT || first >= function->code.size;
	}
	return is_shown;
}

/* NULL for the garbled name of another script, whose length nothing tells. */
static const char *read_file_name(const struct jit_function *function, struct cursor *c)
{
	struct cursor ahead = *c;
	struct bytes written;

	if (!function->script)
		return cursor_string(c);
	written = cursor_bytes(&ahead, strlen(function->script) + 1);
	if (written.size &&
	    memcmp(written.data, function->lines.data + FIRST_NAME_OFFSET, written.size) == 0) {
		*c = ahead;
		return function->script;
	}
	return string_equals(cursor_string(c), SAME_FILE) ? SAME_FILE : NULL;
}

bool jit_lines_find(const struct jitdump *dump, const struct jit_function *function,
		    uint64_t offset, struct source_frame *out)
{
	uint64_t origin = function->start + (dump->has_shifted_lines ? LINE_SHIFT : 0);
	struct cursor c = cursor_over(function->lines, dump->swap);

	*out = (struct source_frame){ .function = function->name };
	for (uint64_t left = cursor_u64(&c); left; left--) {
		uint64_t start = cursor_u64(&c) - origin;
		const char *file;

		if (start > offset && out->file)
			break;
		out->line = cursor_u32(&c);
		cursor_u32(&c); /* A discriminator or a column, as the runtime likes. */
		file = read_file_name(function, &c);
		if (!file || c.overrun)
			return false;
		if (!string_equals(file, SAME_FILE))
			out->file = file;
	}
	return out->file;
}
