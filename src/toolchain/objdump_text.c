#include "toolchain/objdump_text.h"

#include <ctype.h>

#include "base/strings.h"
#include "toolchain/code_elf.h"

#define TAB_WIDTH 8
#define MARK_START " <" CODE_SYMBOL_PREFIX
#define MAPPING_MARK_START " <$"
#define HEX_DIGITS "0123456789abcdefABCDEF"

/* The address that objdump has put a name to. */
struct mark {
	bool exists;
	uint64_t address;
	size_t position;
};

static size_t trimmed_length(const char *text, size_t length)
{
	while (length && text[length - 1] == ' ')
		length--;
	return length;
}

/* Returns what follows the mark. */
static const char *read_mark(const char *text, uint64_t *address)
{
	char *end;

	*address = strtoull(text + strlen(MARK_START), &end, 16);
	if (*end == '+' || *end == '-')
		*address += strtoull(end, &end, 16);
	return end + (*end == '>');
}

static size_t word_start(const char *text, size_t end)
{
	while (end && text[end - 1] != ' ' && text[end - 1] != ',')
		end--;
	return end;
}

static char *clean_text(const char *line, struct mark *mark, struct arena *arena)
{
	size_t size = 1, length = 0;
	char *text;

	for (const char *c = line; *c; c++)
		size += *c == '\t' ? TAB_WIDTH : 1;
	text = arena_alloc(arena, size);
	while (*line) {
		if (line[0] == ' ' && line[1] == '<' && string_starts_with(line, MARK_START)) {
			*mark = (struct mark){ .exists = true, .position = length };
			line = read_mark(line, &mark->address);
		} else if (string_starts_with(line, MAPPING_MARK_START)) {
			/* LLVM 14 also names addresses after $t and $d, which do not say where they
			 * are. */
			*mark = (struct mark){ true,
					       strtoull(text + word_start(text, length), NULL, 16),
					       length };
			line += strcspn(line, ">");
			line += *line == '>';
		} else if (*line == '\t') {
			do {
				text[length++] = ' ';
			} while (length % TAB_WIDTH);
			line++;
		} else {
			text[length++] = *line++;
		}
	}
	length = trimmed_length(text, length);
	text[length] = '\0';
	mark->position = MIN(mark->position, length);
	return text;
}

/* Returns where the operands start. */
static size_t read_mnemonic(const struct instruction_set *set, struct parsed_instruction *out,
			    struct arena *arena)
{
	const char *rest = out->text;

	do {
		size_t length = strcspn(rest, " ");
		const char *word = arena_strndup(arena, rest, length);

		if (out->prefixed_mnemonic) {
			AUTO_FREE char *joined = must_format("%s %s", out->prefixed_mnemonic, word);

			out->prefixed_mnemonic = arena_strdup(arena, joined);
		} else {
			out->prefixed_mnemonic = word;
		}
		out->words.mnemonic = word;
		rest += length + strspn(rest + length, " ");
	} while (isalpha((unsigned char)*rest) && instruction_is_prefix(set, out->words.mnemonic));
	return (size_t)(rest - out->text);
}

static void set_address(struct parsed_instruction *out, enum address_role role, uint64_t address,
			size_t end)
{
	out->role = role;
	out->address = address;
	out->address_start = word_start(out->text, end);
	out->address_end = end;
}

/* Takes the word before end, if it is a number with 0x. */
static void read_number(struct parsed_instruction *out, enum address_role role, size_t end)
{
	const char *word = out->text + word_start(out->text, end);

	if (string_starts_with(word, "0x") &&
	    word + 2 + strspn(word + 2, HEX_DIGITS) == out->text + end)
		set_address(out, role, strtoull(word, NULL, 16), end);
}

/* Outside comments, LLVM also marks numbers that are no addresses; GNU's have no 0x. */
static bool states_reference(const struct parsed_instruction *out, const struct mark *mark)
{
	const char *word = out->text + word_start(out->text, mark->position);

	return out->is_address_in_comment ||
	       (word != out->text &&
		word + strspn(word, HEX_DIGITS) == out->text + mark->position && mark->address &&
		strtoull(word, NULL, 16) == mark->address);
}

static void find_address(const struct instruction_set *set, const struct mark *mark,
			 size_t operands_end, struct parsed_instruction *out)
{
	bool goes = out->kind == INSTRUCTION_JUMP || out->kind == INSTRUCTION_CALL;

	if (!mark->exists) {
		if (goes)
			read_number(out, ADDRESS_TARGET, operands_end);
		return;
	}
	out->is_address_in_comment = mark->position > operands_end;
	if (goes && (!out->is_address_in_comment || set->has_targets_in_comments))
		set_address(out, ADDRESS_TARGET, mark->address, mark->position);
	else if (states_reference(out, mark))
		set_address(out, ADDRESS_REFERENCE, mark->address, mark->position);
}

void objdump_parse(const struct instruction_set *set, uint64_t address, const char *line,
		   const struct parsed_instruction *previous, struct arena *arena,
		   struct parsed_instruction *out)
{
	struct mark mark = { 0 };
	const char *operands;
	size_t length;

	*out = (struct parsed_instruction){ .words.address = address,
					    .text = clean_text(line, &mark, arena) };
	operands = out->text + read_mnemonic(set, out, arena);
	length = trimmed_length(operands,
				strcspn(operands, set->comment_starts ? set->comment_starts : ""));
	out->words.operands = arena_strndup(arena, operands, length);
	out->kind = instruction_classify(set, &out->words);
	find_address(set, &mark, (size_t)(operands - out->text) + length, out);

	if ((out->kind == INSTRUCTION_JUMP || out->kind == INSTRUCTION_CALL) && previous &&
	    set->read_pair && set->read_pair(&previous->words, &out->words, &out->address)) {
		/* The operands hold only a part of the address. */
		if (!out->is_address_in_comment)
			out->address_start = out->address_end = strlen(out->text);
		out->role = ADDRESS_TARGET;
		out->is_address_in_comment = true;
	}
}
