#include "image/dwarf/supplement.h"

struct supplement_link {
	const char *path;
	struct build_id id;
	bool is_supplement; /* The file that holds the link is itself the supplement. */
};

static struct supplement_link read_link(const struct elf_file *elf)
{
	struct bytes gnu = elf_section_bytes(elf, elf_find_section(elf, ".gnu_debugaltlink"));
	struct cursor c = cursor_over(gnu, elf->swap);
	struct supplement_link link = { 0 };

	if (!gnu.size) {
		c = cursor_over(elf_section_bytes(elf, elf_find_section(elf, ".debug_sup")),
				elf->swap);
		cursor_u16(&c);
		link.is_supplement = cursor_u8(&c);
	}
	link.path = cursor_string(&c);
	link.id = build_id_from(cursor_bytes(&c, gnu.size ? cursor_left(&c) : cursor_uleb(&c)));
	return link;
}

static bool has_id(const struct elf_file *elf, void *id)
{
	struct supplement_link own = read_link(elf);

	return build_id_equals(own.is_supplement ? &own.id : &elf->build_id, id);
}

void supplement_find(struct extra_file *out, const struct elf_file *elf,
		     const struct debug_search *search)
{
	struct supplement_link link = read_link(elf);
	struct build_id_text id = build_id_format(&link.id);

	if (!*link.path || !link.id.size || link.is_supplement)
		return;
	out->notes = search->notes;
	out->symfs_path = must_format("/usr/lib/debug/.build-id/%.2s/%s.debug", id.hex, id.hex + 2);
	extra_file_try(out,
		       link.path[0] == '/' ? extra_file_under_symfs(search, link.path)
					   : extra_file_beside(elf->path, link.path),
		       has_id, &link.id);
	extra_file_try(out, extra_file_beside(elf->path, path_base_name(link.path)), has_id,
		       &link.id);
	extra_file_try(out, extra_file_under_symfs(search, out->symfs_path), has_id, &link.id);
	if (!out->elf && search->find_by_build_id)
		extra_file_try(out, search->find_by_build_id(search->context, &link.id), has_id,
			       &link.id);
	if (!out->elf)
		notes_add(
			search->notes,
			"%s: inlined functions lack names, since its dwz file %s with build id %s "
			"was not found; copy that beside it",
			elf->path, link.path, id.hex);
}
