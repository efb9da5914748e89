#include "export/protobuf.h"

#define WIRE_TYPE_BITS 3
#define VARINT_BITS 7
#define VARINT_MORE 0x80

enum wire_type {
	WIRE_VARINT = 0,
	WIRE_SIZED = 2,
};

void protobuf_varint(struct buffer *message, uint64_t value)
{
	for (; value >= VARINT_MORE; value >>= VARINT_BITS)
		buffer_add_char(message, (char)(value | VARINT_MORE));
	buffer_add_char(message, (char)value);
}

void protobuf_number(struct buffer *message, unsigned field, uint64_t value)
{
	if (!value)
		return;
	protobuf_varint(message, field << WIRE_TYPE_BITS | WIRE_VARINT);
	protobuf_varint(message, value);
}

void protobuf_move(struct buffer *message, unsigned field, struct buffer *contents)
{
	protobuf_varint(message, field << WIRE_TYPE_BITS | WIRE_SIZED);
	protobuf_varint(message, contents->size);
	buffer_add(message, contents->data, contents->size);
	contents->size = 0;
}
