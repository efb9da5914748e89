#include "scripting/pickle.h"

#include "profile/intern.h"

#define PROTOCOL 5 /* From Python 3.8 on. */

/* Each is followed by a little-endian operand. Python's pickletools module describes them. */
enum pickle_opcode {
	OPCODE_PROTOCOL = 0x80,
	OPCODE_FRAME = 0x95,
	OPCODE_STOP = '.',
	OPCODE_TRUE = 0x88,
	OPCODE_FALSE = 0x89,
	OPCODE_BYTE = 'K',
	OPCODE_INT32 = 'J',
	OPCODE_LONG = 0x8a,
	OPCODE_BYTES = 'B',
	OPCODE_BYTEARRAY = 0x96,
	OPCODE_TEXT = 'X',
	OPCODE_REMEMBER = 'r',
	OPCODE_RECALL = 'j',
	OPCODE_LOOK_UP = 'Q',
};

static inline void add_opcode(struct buffer *out, enum pickle_opcode opcode, uint64_t operand,
			      size_t operand_size)
{
	char *at = buffer_reserve(out, 1 + sizeof(operand));

	operand = htole64(operand);
	*at = (char)opcode;
	memcpy(at + 1, &operand, sizeof(operand));
	out->size += 1 + operand_size;
}

void pickler_free(struct pickler *pickler)
{
	table_free(&pickler->slots);
	buffer_free(&pickler->escaped);
}

static void add_message(struct buffer *out, const struct buffer *instructions, const char *ending)
{
	add_opcode(out, OPCODE_PROTOCOL, PROTOCOL, 1);
	add_opcode(out, OPCODE_FRAME, instructions->size + strlen(ending), sizeof(uint64_t));
	buffer_add(out, instructions->data, instructions->size);
	buffer_add_text(out, ending);
}

void pickle_add_value(struct buffer *out, const struct buffer *instructions)
{
	add_message(out, instructions, (const char[]){ OPCODE_STOP, 0 });
}

void pickle_add_statements(struct buffer *out, const struct buffer *instructions)
{
	add_message(out, instructions, (const char[]){ PICKLE_NONE, OPCODE_STOP, 0 });
}

void pickle_bool(struct pickler *pickler, bool value)
{
	add_opcode(pickler->out, value ? OPCODE_TRUE : OPCODE_FALSE, 0, 0);
}

/* A ninth byte holds the sign. */
static void add_long(struct buffer *out, uint64_t bits, bool is_negative)
{
	bits = htole64(bits);
	add_opcode(out, OPCODE_LONG, sizeof(bits) + 1, 1);
	buffer_add(out, &bits, sizeof(bits));
	buffer_add_char(out, is_negative ? (char)0xff : 0);
}

void pickle_signed(struct pickler *pickler, int64_t number)
{
	if (number >= 0 && number <= UINT8_MAX)
		add_opcode(pickler->out, OPCODE_BYTE, (uint64_t)number, 1);
	else if (number >= INT32_MIN && number <= INT32_MAX)
		add_opcode(pickler->out, OPCODE_INT32, (uint64_t)number, sizeof(int32_t));
	else
		add_long(pickler->out, (uint64_t)number, number < 0);
}

void pickle_unsigned(struct pickler *pickler, uint64_t number)
{
	if (number <= INT64_MAX)
		pickle_signed(pickler, (int64_t)number);
	else
		add_long(pickler->out, number, false);
}

void pickle_bytes(struct pickler *pickler, struct bytes bytes)
{
	add_opcode(pickler->out, OPCODE_BYTES, bytes.size, sizeof(uint32_t));
	buffer_add(pickler->out, bytes.data, bytes.size);
}

void pickle_bytearray(struct pickler *pickler, struct bytes bytes)
{
	add_opcode(pickler->out, OPCODE_BYTEARRAY, bytes.size, sizeof(uint64_t));
	buffer_add(pickler->out, bytes.data, bytes.size);
}

void pickle_text(struct pickler *pickler, const char *text, size_t size)
{
	add_opcode(pickler->out, OPCODE_TEXT, size, sizeof(uint32_t));
	buffer_add(pickler->out, text, size);
}

void pickle_name(struct pickler *pickler, const char *name)
{
	if (!name) {
		pickle_do(pickler, PICKLE_NONE);
		return;
	}
	pickler->escaped.size = 0;
	buffer_add_name(&pickler->escaped, name);
	pickle_text(pickler, pickler->escaped.data, pickler->escaped.size);
}

void pickle_remember(struct pickler *pickler, const void *key)
{
	void *slot = table_get(&pickler->slots, (uintptr_t)key);

	if (!slot) {
		slot = index_as_item(pickler->slots.count);
		table_put(&pickler->slots, (uintptr_t)key, slot);
	}
	add_opcode(pickler->out, OPCODE_REMEMBER, item_as_index(slot), sizeof(uint32_t));
}

bool pickle_recall(struct pickler *pickler, const void *key)
{
	const void *slot = table_get(&pickler->slots, (uintptr_t)key);

	if (slot)
		add_opcode(pickler->out, OPCODE_RECALL, item_as_index(slot), sizeof(uint32_t));
	return slot;
}

void pickle_lasting_name(struct pickler *pickler, const char *name)
{
	if (pickle_recall(pickler, name))
		return;
	/* Python finds a dict's key sooner if it is the very string that the script has. */
	pickle_object(pickler, "driver.intern");
	pickle_do(pickler, PICKLE_MARK);
	pickle_name(pickler, name);
	pickle_do(pickler, PICKLE_TUPLE);
	pickle_do(pickler, PICKLE_CALL);
	pickle_remember(pickler, name);
}

void pickle_object(struct pickler *pickler, const char *name)
{
	if (pickle_recall(pickler, name))
		return;
	pickle_name(pickler, name);
	add_opcode(pickler->out, OPCODE_LOOK_UP, 0, 0);
	pickle_remember(pickler, name);
}
