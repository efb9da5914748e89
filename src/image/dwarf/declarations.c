#include "image/dwarf/declarations.h"

#include "base/buffer.h"
#include "base/strings.h"
#include "image/demangle.h"
#include "image/dwarf/unit_outline.h"

#define MAX_NESTING 32
#define CALL_OPERATOR "operator()"
/* Units spell the path of one header in many ways, but its folder and its name stay the same. */
#define PATH_PARTS_COMPARED 2

/* What an entry and those that it refers to say. The first to give a value counts. */
struct declaration {
	const char *name, *linkage_name, *file;
	uint64_t line, column;
	uint16_t tag;
	struct unit *unit; /* With offset: the last entry, which stands inside the scope. */
	uint64_t offset;
};

static struct declaration read_declaration(struct unit *unit, uint64_t offset)
{
	struct declaration found = { 0 };
	struct debug_entry entry;

	for (int i = 0; i < MAX_REFERENCE_CHAIN && unit && unit_read_entry(unit, offset, &entry);
	     i++) {
		const struct form_value *fields = entry.fields;

		found.tag = entry.tag;
		found.unit = unit;
		found.offset = offset;
		found.name = found.name ?: unit_string(unit, fields[FIELD_NAME]);
		found.linkage_name =
			found.linkage_name ?: unit_string(unit, fields[FIELD_LINKAGE_NAME]);
		found.line = found.line ?: fields[FIELD_DECLARED_LINE].number;
		found.column = found.column ?: fields[FIELD_DECLARED_COLUMN].number;
		if (!found.file && fields[FIELD_DECLARED_FILE].form)
			found.file = unit_outline_file(unit, fields[FIELD_DECLARED_FILE].number);
		unit = unit_follow_origin(unit, &entry, &offset);
	}
	return found;
}

/* Its unit is NULL if the entry stands directly in a unit. */
static struct declaration read_parent(const struct declaration *inner)
{
	uint64_t parent = inner->unit ? unit_outline_parent(inner->unit, inner->offset) : 0;

	return read_declaration(parent ? inner->unit : NULL, parent);
}

static uint64_t hash_path_end(const char *path)
{
	const char *end = path + strlen(path);
	unsigned wanted = PATH_PARTS_COMPARED, skipped = 0;
	uint64_t hash = 0;

	while (wanted && end > path) {
		const char *slash = memrchr(path, '/', (size_t)(end - path));
		const char *part = slash ? slash + 1 : path;
		size_t length = (size_t)(end - part), dots = strspn(part, ".");

		if (dots == length) {
			skipped += length == strlen("..");
		} else if (skipped) {
			skipped--;
		} else {
			hash = hash_combine(hash, hash_bytes(part, length));
			wanted--;
		}
		end = slash ?: path;
	}
	return hash;
}

static bool is_call_operator(const struct declaration *function)
{
	return function->name && string_starts_with(function->name, CALL_OPERATOR);
}

uint32_t declaration_number(struct unit *unit, uint64_t offset)
{
	struct declaration found = read_declaration(unit, offset);
	bool may_be_lambda = !found.linkage_name && is_call_operator(&found);
	uint64_t entry = found.offset;

	/* gcc gives the position of a lambda with its type. */
	if (may_be_lambda && !found.line)
		found = read_parent(&found);
	/* With clang's line tables alone, only its entry tells a lambda from the next. */
	if (!found.line)
		return may_be_lambda ? (uint32_t)hash_number(entry) ?: 1 : 0;
	/* Not all compilers give columns, and only lambdas share both a name and a line. */
	return (uint32_t)hash_combine(hash_combine(hash_path_end(found.file ?: ""), found.line),
				      may_be_lambda ? found.column : 0)
		       ?: 1;
}

static bool is_type(uint16_t tag)
{
	return tag == DW_TAG_structure_type || tag == DW_TAG_class_type || tag == DW_TAG_union_type;
}

static void add_own_name(struct buffer *text, const struct declaration *scope,
			 const struct declaration *member)
{
	if (scope->name && !string_starts_with(scope->name, "<lambda"))
		buffer_add_text(text, scope->name);
	else if (scope->tag == DW_TAG_namespace)
		buffer_add_text(text, "(anonymous namespace)");
	else if (is_type(scope->tag) && is_call_operator(member))
		buffer_format(text, "{lambda:%u}", (unsigned)(scope->line ?: member->line));
	else
		buffer_add_text(text, "{unnamed}");
}

static void add_scope(struct buffer *text, const struct declaration *member, unsigned nesting)
{
	struct declaration scope = read_parent(member);
	AUTO_FREE char *demangled = NULL;

	if (!scope.unit || nesting == MAX_NESTING)
		return;
	if (scope.tag == DW_TAG_subprogram && scope.linkage_name)
		demangled = demangle(scope.linkage_name, DEMANGLE_SHORT);
	if (demangled) {
		buffer_add_text(text, demangled);
		return;
	}
	add_scope(text, &scope, nesting + 1);
	if (!is_type(scope.tag) && scope.tag != DW_TAG_namespace && scope.tag != DW_TAG_subprogram)
		return;
	buffer_add_text(text, text->size ? "::" : "");
	add_own_name(text, &scope, member);
}

const char *declaration_scope(struct unit *unit, uint64_t offset)
{
	struct declaration function = read_declaration(unit, offset);
	AUTO_BUFFER struct buffer text = { 0 };
	const char *scope;

	if (!function.unit || function.linkage_name)
		return NULL;
	scope = unit_outline_note(function.unit, function.offset, NULL);
	if (!scope) {
		add_scope(&text, &function, 0);
		scope = unit_outline_note(function.unit, function.offset, buffer_string(&text));
	}
	return *scope ? scope : NULL;
}
