#include "present/label_place.h"

#include "base/buffer.h"

char *label_place(const struct label *label)
{
	const char *binary = label->function ? label->function->binary->name : "";
	AUTO_BUFFER struct buffer ways = { 0 };
	uint64_t total = 0;

	for (size_t way = 0; way < EXECUTION_COUNT; way++)
		total += label->executions[way];
	for (enum execution way = 0; way < EXECUTION_COUNT; way++) {
		uint64_t samples = label->executions[way];

		if (!samples)
			continue;
		buffer_add_text(&ways, ways.size ? ", " : "");
		if (samples < total)
			buffer_format(&ways, "%.3g%% ", 100 * (double)samples / (double)total);
		buffer_add_text(&ways, execution_name(way));
	}
	return total ? must_format("%s (%s)", binary, buffer_string(&ways)) : must_strdup(binary);
}
