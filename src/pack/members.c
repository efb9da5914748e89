/* Finding the recordings that a pack holds. */
#include "pack/fields.h"
#include "pack/reader.h"
#include "pack/sections.h"

static bool add_member(const struct pack_section *section, uint64_t offset, const char *path,
		       struct pack_members *members, struct error *err)
{
	struct bytes contents;
	struct cursor column;

	if (!pack_section_read(section, path, &contents, err))
		return false;
	take_columns(contents, &column, 1);
	vector_push(&members->all,
		    (struct pack_member){ must_strdup(take_string(&column)), offset });
	free((void *)contents.data);
	return true;
}

/* False if something is missing, even if some members were found. */
static bool find_members(struct bytes file, const char *path, struct pack_members *members,
			 struct error *err)
{
	struct pack_section section;
	struct bytes sections;
	bool is_whole = true;
	struct cursor c;

	if (!pack_check_start(file, path, &sections, err))
		return false;
	c = cursor_over(sections, false);
	do {
		uint64_t offset = file.size - cursor_left(&c);

		if (!pack_next_section(&c, &section))
			return pack_is_damaged(path, "it is cut off", err);
		if (section.kind == PACK_MEMBER)
			is_whole &= add_member(&section, offset, path, members, err);
	} while (section.kind != PACK_END);
	if (!pack_section_is_intact(&section))
		return pack_is_damaged(path, "a checksum is wrong", err);
	if (cursor_left(&c))
		return pack_is_damaged(
			path, "bytes follow its end (only `reperf pack` can join packs)", err);
	return is_whole &&
	       (members->all.count || pack_is_damaged(path, "it holds no recording", err));
}

bool pack_list_members(const char *path, const char *shown_path, struct notes *notes,
		       struct pack_members *out, struct error *err)
{
	struct mapped_file file = { 0 };

	*out = (struct pack_members){ 0 };
	if (file_map(path, &file, err) && !find_members(file.bytes, shown_path, out, err) &&
	    out->all.count)
		notes_add(notes, "%s; what could be read was used", err->message);
	file_unmap(&file);
	return out->all.count;
}

void pack_members_free(struct pack_members *members)
{
	vector_for_each(member, &members->all)
		free(member->name);
	vector_free(&members->all);
}
