#include "api/frame.h"

#include "base/buffer.h"
#include "base/utf8.h"
#include "locate/binary_set.h"

const char *printable_copy(struct arena *arena, const char *text)
{
	AUTO_BUFFER struct buffer spelled = { 0 };

	if (!text)
		return NULL;
	if (!text[utf8_printable_prefix(text)])
		return arena_strdup(arena, text);
	buffer_add_name(&spelled, text);
	return arena_strndup(arena, spelled.data, spelled.size);
}

/* The same that pictures show. */
static const char *label_of_binary(struct arena *arena, const struct binary *binary)
{
	AUTO_FREE char *label = must_format(binary->name[0] == '[' ? "%s" : "[%s]", binary->name);

	return must_have((void *)printable_copy(arena, label));
}

static void join_labels(struct arena *arena, struct frame_copy *named)
{
	uint32_t size = 0;

	named->label_ends = arena_alloc(arena, named->count * sizeof(uint32_t));
	for (uint32_t i = 0; i < named->count; i++)
		named->label_ends[i] = size += (uint32_t)strlen(named->frames[i].label);
	named->labels = arena_alloc(arena, size + 1);
	for (uint32_t i = 0; i < named->count; i++)
		stpcpy(named->labels + (i ? named->label_ends[i - 1] : 0), named->frames[i].label);
}

const struct frame_copy *frame_copy_make(struct arena *arena, const struct binary *binary,
					 uint64_t address, const struct source_chain *chain,
					 text_copier *copy, void *context)
{
	struct frame_copy *named =
		arena_alloc(arena, sizeof(*named) + chain->count * sizeof(struct reperf_frame));
	bool is_known = binary != binary->set->unknown;

	named->count = (uint32_t)chain->count;
	for (size_t i = 0; i < chain->count; i++) {
		struct reperf_frame *frame = &named->frames[i];

		*frame = (struct reperf_frame){
			.function = copy(context, chain->frames[i].function),
			.binary = is_known ? copy(context, binary->identity.path) : NULL,
			.file = copy(context, chain->frames[i].file),
			.address = address,
			.line = chain->frames[i].line,
			.is_inlined = i + 1 < chain->count,
			.is_kernel = binary_is_kernel(binary),
		};
		frame->label = frame->function ?: label_of_binary(arena, binary);
		named->weight += sizeof(*frame) + strlen(frame->label) +
				 strlen(frame->binary ?: "") + strlen(frame->file ?: "");
	}
	join_labels(arena, named);
	return named;
}
