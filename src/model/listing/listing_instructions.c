/* Giving objdump's instructions our names and labels. */
#include "model/listing/listing.h"
#include "toolchain/objdump_text.h"

#define THUMB_WORD_SIZE 2
/* In instructions: how far before a call its register is looked for. */
#define MAX_LOAD_DISTANCE 32

/* What an address is called. */
struct place_name {
	const char *name; /* NULL if nothing. */
	uint64_t offset;
};

struct decoder {
	struct listing *listing;
	struct landmarks *marks;
	struct buffer text;
};

static struct place_name name_code(const struct decoder *decoder, const struct symbol *symbol,
				   uint64_t address)
{
	if (!symbol)
		return (struct place_name){ 0 };
	return (struct place_name){ binary_display_name(decoder->listing->binary, symbol->name),
				    address - symbol->start };
}

static const struct symbol *find_function(const struct listing *listing, uint64_t address)
{
	const struct symbol *own = listing->symbol;

	return address >= own->start && address < own->end
		       ? own
		       : binary_function_at(listing->binary, address);
}

/* ppc64's PLT stubs lie among the functions, and stripping takes their names. */
static struct place_name name_stub(struct decoder *decoder, uint64_t address)
{
	struct listing *listing = decoder->listing;
	const struct elf_file *elf = binary_image(listing->binary);
	const struct arch *arch = elf ? arch_from_elf(elf->machine, elf->is_64) : NULL;
	const struct elf_section *got =
		arch && arch->read_plt_stub
			? elf_find_section(elf, ".got.plt") ?: elf_find_section(elf, ".got")
			: NULL;
	AUTO_FREE char *name = NULL;
	const struct landmark *slot;
	struct plt_stub stub;

	if (!got)
		return (struct place_name){ 0 };
	stub = arch->read_plt_stub(binary_code(listing->binary, address), address, got->address);
	slot = stub.got_slot ? landmarks_slot(decoder->marks, listing->binary, stub.got_slot)
			     : NULL;
	if (!slot || !slot->name)
		return (struct place_name){ 0 };
	name = must_format("%s@plt", binary_display_name(listing->binary, slot->name));
	return (struct place_name){ arena_strdup(&listing->arena, name), 0 };
}

static struct place_name follow_target(struct decoder *decoder,
				       struct listed_instruction *instruction, uint64_t target)
{
	struct listing *listing = decoder->listing;
	const struct symbol *symbol = find_function(listing, target);
	bool is_recursion = symbol == listing->symbol && instruction->kind == INSTRUCTION_CALL &&
			    (target == symbol->start ||
			     landmarks_is_local_entry(decoder->marks, listing->binary, target));
	struct place_name stub = { 0 };

	instruction->has_target = true;
	instruction->target = target;
	if (symbol == listing->symbol && !is_recursion)
		instruction->target_index = listing_find(listing, target);
	else
		instruction->target_symbol = symbol;
	if (instruction->target_index != NO_INSTRUCTION)
		listing->instructions.items[instruction->target_index].is_label = true;
	stub = symbol && !symbol->is_found ? stub : name_stub(decoder, target);
	return stub.name ? stub : name_code(decoder, symbol, target);
}

static struct place_name follow_slot(struct decoder *decoder,
				     struct listed_instruction *instruction,
				     const struct landmark *slot)
{
	struct listing *listing = decoder->listing;

	if (slot->name)
		return (struct place_name){ binary_display_name(listing->binary, slot->name), 0 };
	if (instruction->kind == INSTRUCTION_JUMP || instruction->kind == INSTRUCTION_CALL)
		return follow_target(decoder, instruction, slot->target);
	return name_code(decoder, find_function(listing, slot->target), slot->target);
}

static struct place_name name_reference(struct decoder *decoder,
					struct listed_instruction *instruction, uint64_t address)
{
	struct binary *binary = decoder->listing->binary;
	const struct symbol *symbol = find_function(decoder->listing, address);
	const struct landmark *mark;

	if (symbol)
		return name_code(decoder, symbol, address);
	mark = landmarks_variable(decoder->marks, binary, address);
	if (mark)
		return (struct place_name){ binary_display_name(binary, mark->name),
					    address - mark->address };
	mark = landmarks_slot(decoder->marks, binary, address);
	return mark ? follow_slot(decoder, instruction, mark) : (struct place_name){ 0 };
}

static void add_place(struct buffer *out, struct place_name place)
{
	buffer_add_text(out, place.name);
	if (place.offset) {
		buffer_add_text(out, "+0x");
		buffer_add_hex(out, place.offset, 0);
	}
}

static const char *take_text(struct decoder *decoder)
{
	const char *text = arena_strdup(&decoder->listing->arena, buffer_string(&decoder->text));

	decoder->text.size = 0;
	return text;
}

static const char *full_text(struct decoder *decoder, const struct parsed_instruction *parsed,
			     struct place_name place)
{
	struct buffer *out = &decoder->text;

	buffer_add(out, parsed->text, parsed->address_start);
	if (parsed->address_start == parsed->address_end)
		buffer_add_text(out, " # ");
	buffer_add_hex(out, parsed->address, 0);
	if (place.name) {
		buffer_add_text(out, " <");
		add_place(out, place);
		buffer_add_char(out, '>');
	}
	buffer_add_text(out, parsed->text + parsed->address_end);
	return take_text(decoder);
}

static size_t last_operand_start(const char *operands)
{
	const char *comma = strrchr(operands, ',');

	return comma ? (size_t)(comma - operands) + 1 + strspn(comma + 1, " ") : 0;
}

static const char *brief_target(struct decoder *decoder,
				const struct listed_instruction *instruction, const char *operands,
				struct place_name place)
{
	struct listing *listing = decoder->listing;
	struct buffer *out = &decoder->text;

	if (place.offset &&
	    landmarks_is_local_entry(decoder->marks, listing->binary, instruction->target))
		place.offset = 0;
	buffer_add(out, operands, last_operand_start(operands));
	if (instruction->target_index != NO_INSTRUCTION) {
		buffer_add_hex(out, instruction->target - listing->symbol->start, 0);
	} else if (place.name) {
		add_place(out, place);
	} else {
		buffer_add_text(out, "0x");
		buffer_add_hex(out, instruction->target, 0);
	}
	return take_text(decoder);
}

/* Finds "0x2f(%rip)", or what is between the brackets of "[rip+0x2f]". */
static bool find_rip_operand(const char *operands, size_t *start, size_t *end)
{
	const char *att = strstr(operands, "(%rip)"), *intel = strstr(operands, "[rip");

	if (att) {
		*start = (size_t)(att - operands);
		*end = *start + strlen("(%rip)");
		while (*start && !strchr(" ,*:", operands[*start - 1]))
			--*start;
	} else if (intel) {
		*start = (size_t)(intel - operands) + 1;
		*end = *start + strcspn(intel + 1, "]");
	}
	return att || intel;
}

static const char *brief_reference(struct decoder *decoder, const struct parsed_instruction *parsed,
				   struct place_name place)
{
	const char *operands = parsed->words.operands;
	struct buffer *out = &decoder->text;
	size_t end = strlen(operands), start = end;
	bool replaces = find_rip_operand(operands, &start, &end);

	if (!parsed->is_address_in_comment) {
		start = last_operand_start(operands);
		replaces = true;
	}
	buffer_add(out, operands, start);
	if (!replaces)
		buffer_add_text(out, " # ");
	add_place(out, place);
	buffer_add_text(out, operands + end);
	return take_text(decoder);
}

static void decode(struct decoder *decoder, struct listed_instruction *instruction,
		   const struct parsed_instruction *parsed)
{
	struct place_name place;

	instruction->kind = parsed->kind;
	instruction->text = parsed->text;
	instruction->mnemonic = parsed->prefixed_mnemonic;
	instruction->operands = parsed->words.operands;
	if (parsed->role == ADDRESS_TARGET) {
		place = follow_target(decoder, instruction, parsed->address);
		instruction->text = full_text(decoder, parsed, place);
		instruction->operands =
			brief_target(decoder, instruction, parsed->words.operands, place);
	} else if (parsed->role == ADDRESS_REFERENCE) {
		place = name_reference(decoder, instruction, parsed->address);
		instruction->text = full_text(decoder, parsed, place);
		if (place.name)
			instruction->operands = brief_reference(decoder, parsed, place);
	}
}

/*
 * Whether the code goes on through this instruction and the next, which may be its delay slot. A
 * conditional branch has several operands. One that is "likely" skips its slot unless it is taken.
 */
static bool runs_on(const struct parsed_instruction *instruction)
{
	return instruction->kind == INSTRUCTION_OTHER ||
	       (instruction->kind == INSTRUCTION_JUMP && strchr(instruction->words.operands, ',') &&
		!string_ends_with(instruction->words.mnemonic, "l"));
}

/* Looks only at the code that must have run just before the call. */
static bool find_loaded_slot(const struct listing *listing, const struct instruction_set *set,
			     const struct parsed_instruction *all, size_t call, uint64_t *offset)
{
	for (size_t i = call; i && call - i < MAX_LOAD_DISTANCE; i--) {
		enum slot_load load;

		if (listing->instructions.items[i].is_label || !runs_on(&all[i - 1]) ||
		    (i > 1 && !runs_on(&all[i - 2])))
			return false;
		load = set->read_slot_load(&all[i - 1].words, &all[call].words, offset);
		if (load != SLOT_UNRELATED)
			return load == SLOT_LOADED;
	}
	return false;
}

static void name_slot_calls(struct decoder *decoder, const struct instruction_set *set,
			    const struct parsed_instruction *all)
{
	struct listing *listing = decoder->listing;
	const struct elf_file *elf = binary_image(listing->binary);
	const struct elf_section *got = elf ? elf_find_section(elf, ".got") : NULL;

	for (size_t i = 0; got && i < listing->instructions.count; i++) {
		struct listed_instruction *instruction = &listing->instructions.items[i];
		struct parsed_instruction call = all[i];
		uint64_t offset;

		if ((call.kind != INSTRUCTION_CALL && call.kind != INSTRUCTION_JUMP) ||
		    call.role != ADDRESS_NONE || !find_loaded_slot(listing, set, all, i, &offset))
			continue;
		call.role = ADDRESS_REFERENCE;
		call.address = got->address + offset;
		call.address_start = call.address_end = strlen(call.text);
		call.is_address_in_comment = true;
		decode(decoder, instruction, &call);
	}
}

void listing_add_instructions(struct listing *listing, const struct arch *arch,
			      const struct code_piece *piece, const struct objdump_line *lines,
			      size_t count)
{
	static const struct instruction_set unknown_set = { .word_size = 1 };
	const struct instruction_set *set = arch ? arch->instructions : &unknown_set;
	struct decoder decoder = { listing,
				   annotator_landmarks(listing->annotator, listing->binary),
				   { 0 } };
	AUTO_FREE struct parsed_instruction *parsed = must_zalloc(count, sizeof(*parsed));

	for (size_t i = 0; i < count; i++) {
		uint64_t size = i + 1 < count ? lines[i + 1].address - lines[i].address : SIZE_MAX;

		vector_push(&listing->instructions,
			    (struct listed_instruction){
				    .address = lines[i].address,
				    .bytes = bytes_slice(piece->bytes,
							 lines[i].address - piece->address, size),
				    .word_size = piece->is_thumb ? THUMB_WORD_SIZE : set->word_size,
				    .target_index = NO_INSTRUCTION });
	}
	for (size_t i = 0; i < count; i++) {
		objdump_parse(set, lines[i].address, lines[i].text, i ? &parsed[i - 1] : NULL,
			      &listing->arena, &parsed[i]);
		if (arch && !arch->is_64)
			parsed[i].address &= UINT32_MAX;
		decode(&decoder, &listing->instructions.items[i], &parsed[i]);
	}
	if (set->read_slot_load)
		name_slot_calls(&decoder, set, parsed);
	buffer_free(&decoder.text);
}
