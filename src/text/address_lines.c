#include "text/address_lines.h"

#include <ctype.h>

#define BLANKS " \t\r"
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

static bool find_symbol(struct binary *binary, const char *question, uint64_t *address)
{
	AUTO_FREE char *name = must_strndup(question, strcspn(question, "+" BLANKS));
	const char *plus = strchr(question, '+');

	/* perf ends each question with a comma, which is not worth a search. */
	if (!isalpha((unsigned char)name[0]) && name[0] != '_')
		return false;
	vector_for_each(symbol, &binary_symbols(binary)->symbols) {
		if (string_equals(symbol->name, name)) {
			*address = symbol->start + (plus ? strtoull(plus + 1, NULL, 0) : 0);
			return true;
		}
	}
	return false;
}

/* All sections of a relocatable file start at 0, so the first that is large enough is meant. */
static const struct elf_section *section_of(const struct address_lines *printer, uint64_t offset)
{
	const struct elf_file *elf = binary_image(printer->binary);

	for (size_t i = 0; !printer->section && elf->type == ET_REL && i < elf->section_count;
	     i++) {
		if ((elf->sections[i].flags & SHF_EXECINSTR) && offset < elf->sections[i].size)
			return &elf->sections[i];
	}
	return printer->section;
}

/* echo is the address as the asker knows it. False if the question leads to no address. */
static bool parse_question(const struct address_lines *printer, const char *question,
			   uint64_t *echo, uint64_t *address)
{
	const struct elf_file *elf = binary_image(printer->binary);
	const struct elf_section *section;
	char *end;

	if (string_starts_with(question, BYTE_ORDER_MARK))
		question += strlen(BYTE_ORDER_MARK);
	question += strspn(question, BLANKS);
	*echo = strtoull(question, &end, 16) & (elf->is_64 ? UINT64_MAX : UINT32_MAX);
	if (!isdigit((unsigned char)*question) && !strchr(BLANKS, *end) &&
	    find_symbol(printer->binary, question, address)) {
		*echo = *address;
		return true;
	}
	section = section_of(printer, *echo);
	*address = *echo + (section ? section->address : 0);
	return end != question && (section ? *echo < section->size : elf->type != ET_REL);
}

void address_chain_complete(struct binary *binary, uint64_t address, struct source_chain *chain)
{
	const char *name = chain->count ? chain->frames[chain->count - 1].function : NULL;
	const struct symbol *symbol;

	if (name && string_starts_with(name, "_Z"))
		return;
	symbol = symtab_find(binary_symbols(binary), address);
	if (!symbol || (name && !string_starts_with(symbol->name, "_Z")))
		return;
	if (!chain->count)
		chain->frames[chain->count++] = (struct source_frame){ 0 };
	chain->frames[chain->count - 1].function = symbol->name;
}

static void add_address(const struct address_lines *printer, uint64_t address, struct buffer *out)
{
	buffer_add_text(out, "0x");
	for (int shift = binary_image(printer->binary)->is_64 ? 60 : 28; shift >= 0; shift -= 4)
		buffer_add_char(out, "0123456789abcdef"[address >> shift & 0xf]);
	buffer_add_text(out, printer->is_pretty ? ": " : "\n");
}

static void add_frame(const struct address_lines *printer, const struct source_frame *frame,
		      struct buffer *out)
{
	const char *file = frame->file ? frame->file : "??";

	if (printer->shows_functions) {
		buffer_add_name(out, frame->function
					     ? binary_display_name(printer->binary, frame->function)
					     : "??");
		buffer_add_text(out, printer->is_pretty ? " at " : "\n");
	}
	buffer_add_name(out, printer->strips_directories ? path_base_name(file) : file);
	buffer_add_char(out, ':');
	if (frame->line)
		buffer_add_unsigned(out, frame->line, 0, ' ');
	else
		buffer_add_char(out, '?');
	if (frame->line && frame->discriminator) {
		buffer_add_text(out, " (discriminator ");
		buffer_add_unsigned(out, frame->discriminator, 0, ' ');
		buffer_add_char(out, ')');
	}
	buffer_add_char(out, '\n');
}

void address_lines_answer(const struct address_lines *printer, const char *question,
			  struct buffer *out)
{
	struct source_chain chain;
	uint64_t echo, address;

	chain.count = 0;
	if (parse_question(printer, question, &echo, &address)) {
		binary_source_chain(printer->binary, address, &chain);
		if (printer->shows_functions || !chain.count)
			address_chain_complete(printer->binary, address, &chain);
	}
	if (printer->shows_address)
		add_address(printer, echo, out);
	if (!chain.count && printer->shows_functions)
		buffer_add_text(out, printer->is_pretty ? "?? " : "??\n");
	if (!chain.count)
		buffer_add_text(out, "??:0\n");
	for (size_t i = 0; i < (printer->shows_inlines ? chain.count : MIN(chain.count, 1)); i++) {
		if (i && printer->is_pretty)
			buffer_add_text(out, " (inlined by) ");
		add_frame(printer, &chain.frames[i], out);
	}
}
