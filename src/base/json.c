#include "base/json.h"

void json_add_name(struct buffer *buffer, const char *name)
{
	AUTO_BUFFER struct buffer text = { 0 };

	if (!name) {
		buffer_add_text(buffer, "null");
		return;
	}
	buffer_add_name(&text, name);
	buffer_add_char(buffer, '"');
	for (size_t i = 0; i < text.size; i++) {
		if (text.data[i] == '"' || text.data[i] == '\\')
			buffer_add_char(buffer, '\\');
		buffer_add_char(buffer, text.data[i]);
	}
	buffer_add_char(buffer, '"');
}
