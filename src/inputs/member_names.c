#include "inputs/member_names.h"

#include "base/strings.h"
#include "base/table.h"

struct name_use {
	const char *name;
	const char *path; /* Of the first file that has it. */
	bool is_shared, is_unpacked;
};

static bool has_name(const void *use, const void *name)
{
	return string_equals(((const struct name_use *)use)->name, name);
}

static struct name_use *find_use(const struct table *uses, const char *name)
{
	return table_find(uses, hash_string(name), has_name, name);
}

static void add_use(struct table *uses, struct arena *arena, const struct listed_input *input)
{
	struct name_use *use = find_use(uses, input->name);

	if (!use) {
		use = ARENA_NEW(arena, struct name_use);
		*use = (struct name_use){ .name = input->name, .path = input->path };
		table_insert(uses, hash_string(use->name), use);
	}
	use->is_shared |= !string_equals(use->path, input->path);
	use->is_unpacked |= !input->pack_offset;
}

void member_names_separate(struct input_list *list, struct notes *notes)
{
	struct table uses = { 0 };
	struct arena arena = { 0 };
	bool has_warned = false;

	vector_for_each(input, &list->inputs)
		add_use(&uses, &arena, input);
	vector_for_each(input, &list->inputs) {
		const struct name_use *use = find_use(&uses, input->name);
		AUTO_FREE char *longer = NULL;

		if (!input->pack_offset || !use->is_shared)
			continue;
		if (use->is_unpacked && !has_warned)
			notes_add(notes,
				  "%s is read, and %s has a recording of that name; if they are "
				  "the same it counts twice, so name only one of them",
				  input->name, input->path);
		has_warned |= use->is_unpacked;
		longer = must_format("%s/%s", input->path, input->name + (*input->name == '/'));
		input->name = arena_strdup(&list->arena, longer);
	}
	table_free(&uses);
	arena_free(&arena);
}
