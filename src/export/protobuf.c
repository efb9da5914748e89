#include "export/protobuf.h"

#define WIRE_TYPE_BITS 3

enum wire_type {
	WIRE_VARINT = 0,
	WIRE_SIZED = 2,
};

void protobuf_number(struct buffer *message, unsigned field, uint64_t value)
{
	if (!value)
		return;
	buffer_add_uleb(message, field << WIRE_TYPE_BITS | WIRE_VARINT);
	buffer_add_uleb(message, value);
}

void protobuf_move(struct buffer *message, unsigned field, struct buffer *contents)
{
	buffer_add_uleb(message, field << WIRE_TYPE_BITS | WIRE_SIZED);
	buffer_add_uleb(message, contents->size);
	buffer_add(message, contents->data, contents->size);
	contents->size = 0;
}
