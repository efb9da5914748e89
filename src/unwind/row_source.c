#include "unwind/row_source.h"

#include "unwind/cfi.h"

/* A binary's tables. The debug file is opened only for code that the image does not cover. */
struct tables {
	struct once opening_image, opening_debug_frame;
	struct cfi *eh_frame, *debug_frame;
};

struct row_source {
	pthread_mutex_t lock;
	struct table tables; /* By the binary's index. */
};

struct row_source *row_source_new(void)
{
	return NEW(struct row_source);
}

void row_source_free(struct row_source *source)
{
	table_for_each(slot, &source->tables) {
		struct tables *tables = slot->item;

		cfi_free(tables->eh_frame);
		cfi_free(tables->debug_frame);
		free(tables);
	}
	table_free(&source->tables);
	free(source);
}

static struct tables *tables_of(struct row_source *source, const struct binary *binary)
{
	struct tables *tables;

	pthread_mutex_lock(&source->lock);
	tables = table_get(&source->tables, binary->index);
	if (!tables) {
		tables = NEW(struct tables);
		table_put(&source->tables, binary->index, tables);
	}
	pthread_mutex_unlock(&source->lock);
	return tables;
}

static const struct cfi *eh_frame_of(struct tables *tables, struct binary *binary)
{
	if (once_begin(&tables->opening_image)) {
		tables->eh_frame = cfi_open(binary_image(binary), CFI_EH_FRAME);
		once_end(&tables->opening_image);
	}
	return tables->eh_frame;
}

static const struct cfi *debug_frame_of(struct tables *tables, struct binary *binary)
{
	if (once_begin(&tables->opening_debug_frame)) {
		tables->debug_frame = cfi_open(binary_image(binary), CFI_DEBUG_FRAME);
		if (!tables->debug_frame && binary_debug_file(binary))
			tables->debug_frame = cfi_open(binary_debug_file(binary), CFI_DEBUG_FRAME);
		once_end(&tables->opening_debug_frame);
	}
	return tables->debug_frame;
}

static bool row_from_cfi(const struct cfi *cfi, const struct arch *arch, uint64_t address,
			 struct unwind_row *row)
{
	struct cfi_function function;

	return cfi && cfi_find_function(cfi, address, &function) &&
	       cfi_function_row(&function, arch, address, row);
}

bool row_source_find(struct row_source *source, const struct arch *arch, const struct frame *frame,
		     struct unwind_row *row)
{
	struct binary *binary = frame->binary;
	const struct elf_file *image = binary_image(binary);
	struct tables *tables;
	uint64_t address;

	if (!image || arch_from_elf(image->machine, image->is_64) != arch ||
	    !binary_address(binary, frame->offset, &address))
		return false;
	tables = tables_of(source, binary);
	return row_from_cfi(eh_frame_of(tables, binary), arch, address, row) ||
	       row_from_cfi(debug_frame_of(tables, binary), arch, address, row);
}
