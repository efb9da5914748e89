#include "toolchain/code_elf.h"

#include <elf.h>
#include <inttypes.h>

#define SECTION_ALIGNMENT 8

struct written_section {
	const char *name;
	uint32_t type, link, info;
	uint64_t flags, address, entry_size;
	struct bytes bytes;
};

struct writer {
	const struct code_target *target;
	struct buffer contents, headers, symbols, names;
	uint16_t section_count;
	uint32_t symbol_count;
};

static void add_number(const struct writer *writer, struct buffer *out, uint64_t value,
		       unsigned size)
{
	for (unsigned i = 0; i < size; i++) {
		unsigned byte = writer->target->big_endian ? size - 1 - i : i;

		buffer_add_char(out, (char)(value >> 8 * byte));
	}
}

static void add_word(const struct writer *writer, struct buffer *out, uint64_t value)
{
	add_number(writer, out, value, writer->target->is_64 ? 8 : 4);
}

static size_t file_header_size(const struct writer *writer)
{
	return writer->target->is_64 ? sizeof(Elf64_Ehdr) : sizeof(Elf32_Ehdr);
}

static uint32_t add_name(struct writer *writer, const char *name)
{
	size_t offset = writer->names.size;

	buffer_add(&writer->names, name, strlen(name) + 1);
	return (uint32_t)offset;
}

static void add_symbol(struct writer *writer, const char *name, uint64_t value, uint16_t section)
{
	struct buffer *out = &writer->symbols;

	add_number(writer, out, add_name(writer, name), 4);
	if (!writer->target->is_64) {
		add_word(writer, out, value);
		add_word(writer, out, 0);
	}
	buffer_add_char(out, ELF64_ST_INFO(STB_LOCAL, STT_NOTYPE));
	buffer_add_char(out, STV_DEFAULT);
	add_number(writer, out, section, 2);
	if (writer->target->is_64) {
		add_word(writer, out, value);
		add_word(writer, out, 0);
	}
	writer->symbol_count++;
}

static void align_contents(struct writer *writer)
{
	size_t end = file_header_size(writer) + writer->contents.size;

	buffer_add_repeated(&writer->contents, 0, -end % SECTION_ALIGNMENT);
}

/* A section without a name is called "", and adds nothing to the names. */
static void add_section(struct writer *writer, struct written_section section)
{
	struct buffer *out = &writer->headers;

	align_contents(writer);
	add_number(writer, out, section.name ? add_name(writer, section.name) : 0, 4);
	add_number(writer, out, section.type, 4);
	add_word(writer, out, section.flags);
	add_word(writer, out, section.address);
	add_word(writer, out, section.type ? file_header_size(writer) + writer->contents.size : 0);
	add_word(writer, out, section.bytes.size);
	add_number(writer, out, section.link, 4);
	add_number(writer, out, section.info, 4);
	add_word(writer, out, section.type != SHT_NULL);
	add_word(writer, out, section.entry_size);
	buffer_add(&writer->contents, section.bytes.data, section.bytes.size);
	writer->section_count++;
}

static void add_piece(struct writer *writer, const struct code_piece *piece)
{
	AUTO_FREE char *label = must_format(CODE_SYMBOL_PREFIX "%" PRIx64, piece->address);
	bool is_mapped = piece->mapping_count && piece->mappings[0].address == piece->address;
	uint16_t index = writer->section_count;

	add_symbol(writer, label, piece->address, index);
	if (writer->target->machine == EM_ARM && !is_mapped)
		add_symbol(writer, piece->is_thumb ? "$t" : "$a", piece->address, index);
	for (size_t i = 0; i < piece->mapping_count; i++)
		add_symbol(writer, piece->mappings[i].name, piece->mappings[i].address, index);
	add_section(writer, (struct written_section){ .name = label,
						      .type = SHT_PROGBITS,
						      .flags = SHF_ALLOC | SHF_EXECINSTR,
						      .address = piece->address,
						      .bytes = piece->bytes });
}

static void add_tables(struct writer *writer)
{
	const struct code_target *target = writer->target;

	if (target->attributes.size)
		add_section(writer, (struct written_section){ .name = target->attributes_name,
							      .type = target->attributes_type,
							      .bytes = target->attributes });
	add_section(writer, (struct written_section){ .name = ".symtab",
						      .type = SHT_SYMTAB,
						      .link = writer->section_count + 1U,
						      .info = writer->symbol_count,
						      .entry_size = writer->symbols.size /
								    writer->symbol_count,
						      .bytes = buffer_bytes(&writer->symbols) });
	add_section(writer, (struct written_section){ .type = SHT_STRTAB,
						      .bytes = buffer_bytes(&writer->names) });
	align_contents(writer);
}

static void add_file_header(const struct writer *writer, struct buffer *out)
{
	const struct code_target *target = writer->target;
	uint8_t identity[EI_NIDENT] = { ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3 };

	identity[EI_CLASS] = target->is_64 ? ELFCLASS64 : ELFCLASS32;
	identity[EI_DATA] = target->big_endian ? ELFDATA2MSB : ELFDATA2LSB;
	identity[EI_VERSION] = EV_CURRENT;
	buffer_add(out, identity, sizeof(identity));
	add_number(writer, out, ET_EXEC, 2);
	add_number(writer, out, target->machine, 2);
	add_number(writer, out, EV_CURRENT, 4);
	add_word(writer, out, 0); /* No entry point, */
	add_word(writer, out, 0); /* and no segments. */
	add_word(writer, out, file_header_size(writer) + writer->contents.size);
	add_number(writer, out, target->flags, 4);
	add_number(writer, out, file_header_size(writer), 2);
	add_number(writer, out, 0, 4); /* The size and number of segments. */
	add_number(writer, out, writer->headers.size / writer->section_count, 2);
	add_number(writer, out, writer->section_count, 2);
	add_number(writer, out, writer->section_count - 1U, 2);
}

void code_elf_write(const struct code_target *target, const struct code_piece *pieces, size_t count,
		    struct buffer *out)
{
	struct writer writer = { .target = target };

	add_symbol(&writer, "", 0, SHN_UNDEF);
	/* LLVM names no address that lies below every symbol. */
	add_symbol(&writer, CODE_SYMBOL_PREFIX "0", 0, SHN_ABS);
	add_section(&writer, (struct written_section){ 0 });
	for (size_t i = 0; i < count; i++)
		add_piece(&writer, &pieces[i]);
	add_tables(&writer);

	add_file_header(&writer, out);
	buffer_add(out, writer.contents.data, writer.contents.size);
	buffer_add(out, writer.headers.data, writer.headers.size);
	buffer_free(&writer.contents);
	buffer_free(&writer.headers);
	buffer_free(&writer.symbols);
	buffer_free(&writer.names);
}
