#include "text/script/instructions.h"

#include "base/sort.h"
#include "model/listing/listing.h"
#include "text/script/fields.h"
#include "toolchain/objdump_text.h"
#include "unwind/frame_code.h"

/* A larger function is disassembled one sampled instruction at a time. */
#define LARGEST_PIECE ((uint64_t)256 << 10)

struct instruction_printer {
	struct notes *notes;
	pthread_mutex_t lock;
	struct objdump *objdump;
	struct table pieces; /* Of struct disassembly, by where their bytes lie. */
	struct table texts;  /* By frame. */
	struct arena arena;
};

struct instruction_printer *instruction_printer_new(struct notes *notes)
{
	struct instruction_printer *printer = NEW(struct instruction_printer);

	printer->notes = notes;
	printer->objdump = objdump_new(&(struct objdump_options){ 0 });
	pthread_mutex_init(&printer->lock, NULL);
	return printer;
}

void instruction_printer_free(struct instruction_printer *printer)
{
	if (!printer)
		return;
	table_for_each(slot, &printer->pieces)
		disassembly_free(slot->item);
	table_free(&printer->pieces);
	table_free(&printer->texts);
	arena_free(&printer->arena);
	objdump_free(printer->objdump);
	pthread_mutex_destroy(&printer->lock);
	free(printer);
}

struct code_piece instruction_find(const struct frame *leaf, struct instruction *decoded)
{
	struct code_site site;
	struct code code;
	size_t size;

	if (!frame_code(leaf, &code, &site))
		return (struct code_piece){ 0 };
	frame_locate_function(leaf, &code, &site);
	size = code_decode_one(&code, site.pc, (struct decoder_mode){ .is_thumb = site.is_thumb },
			       decoded);
	return (struct code_piece){ site.pc, bytes_slice(code.bytes, site.pc - code.address, size),
				    .is_thumb = site.is_thumb };
}

struct bytes instruction_bytes(const struct frame *leaf)
{
	struct instruction decoded;

	return instruction_find(leaf, &decoded).bytes;
}

static const struct disassembly *disassemble(struct instruction_printer *printer,
					     struct binary *binary, const struct code_piece *piece)
{
	uint64_t key = hash_combine((uintptr_t)piece->bytes.data, piece->bytes.size);
	struct disassembly *known = table_get(&printer->pieces, key);
	struct code_target target;
	struct error err;

	if (known)
		return known;
	known = ARENA_NEW(&printer->arena, struct disassembly);
	table_put(&printer->pieces, key, known);
	if (!listing_find_target(binary, &target, &err) ||
	    !objdump_run(printer->objdump, &target, piece, 1, known, &err))
		notes_add(printer->notes, "-F disasm: %s", err.message);
	return known;
}

static const char *find_line(const struct disassembly *disassembly, uint64_t address)
{
	size_t count = count_at_or_below(disassembly->lines.items, disassembly->lines.count,
					 sizeof(struct objdump_line), address);

	return count && disassembly->lines.items[count - 1].address == address
		       ? disassembly->lines.items[count - 1].text
		       : NULL;
}

/* Starting objdump costs more than a whole function, and its neighbours are sampled too. */
static const char *make_text(struct instruction_printer *printer, struct binary *binary,
			     const struct code_piece *instruction)
{
	const struct symbol *symbol = symtab_find(binary_symbols(binary), instruction->address);
	struct parsed_instruction parsed;
	struct code_target target;
	const char *line = NULL;
	struct error err;

	if (symbol && symbol->end - symbol->start <= LARGEST_PIECE) {
		struct code_piece function = { symbol->start,
					       bytes_slice(binary_code(binary, symbol->start), 0,
							   symbol->end - symbol->start),
					       .is_thumb = instruction->is_thumb };

		if (function.bytes.size)
			line = find_line(disassemble(printer, binary, &function),
					 instruction->address);
	}
	line = line ?: find_line(disassemble(printer, binary, instruction), instruction->address);
	if (!line || !listing_find_target(binary, &target, &err))
		return "";
	objdump_parse(target.arch->instructions, instruction->address, line, NULL, &printer->arena,
		      &parsed);
	return parsed.text;
}

const char *instruction_text(struct instruction_printer *printer, const struct frame *leaf)
{
	const char *known;

	pthread_mutex_lock(&printer->lock);
	known = table_get(&printer->texts, (uintptr_t)leaf);
	if (!known) {
		struct instruction decoded;
		struct code_piece instruction = instruction_find(leaf, &decoded);

		known = make_text(printer, leaf->binary, &instruction);
		table_put(&printer->texts, (uintptr_t)leaf, (void *)known);
	}
	pthread_mutex_unlock(&printer->lock);
	return known;
}

void instruction_print(struct instruction_printer *printer, const struct frame *leaf,
		       uint64_t fields, struct buffer *text)
{
	struct instruction decoded;
	struct code_piece instruction = instruction_find(leaf, &decoded);

	if (fields & FIELD_INSNLEN)
		buffer_format(text, " ilen: %zu", instruction.bytes.size);
	if (!instruction.bytes.size)
		return;
	if (fields & FIELD_INSN)
		buffer_add_text(text, " insn:");
	for (size_t i = 0; (fields & FIELD_INSN) && i < instruction.bytes.size; i++)
		buffer_format(text, " %02x", instruction.bytes.data[i]);
	if (fields & FIELD_DISASM) {
		buffer_add_text(text, "\t\t");
		buffer_add_name(text, instruction_text(printer, leaf));
	}
}
