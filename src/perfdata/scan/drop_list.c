#include "perfdata/scan/drop_list.h"

#include "base/file.h"

void drop_list_add(struct drop_list *list, struct bytes part)
{
	vector_push(&list->parts, part);
	list->size += part.size;
}

static int compare_parts(const void *first, const void *second)
{
	const struct bytes *a = first, *b = second;

	return COMPARE((uintptr_t)a->data, (uintptr_t)b->data);
}

void drop_list_flush(struct drop_list *list)
{
	struct bytes joined = { 0 };

	vector_sort(&list->parts, compare_parts);
	vector_for_each(part, &list->parts) {
		uintptr_t offset = (uintptr_t)part->data - (uintptr_t)joined.data;

		if (offset < joined.size) {
			joined.size = MAX(joined.size, offset + part->size);
		} else {
			file_drop_pages(joined);
			joined = *part;
		}
	}
	file_drop_pages(joined);
	vector_free(&list->parts);
	list->size = 0;
}
