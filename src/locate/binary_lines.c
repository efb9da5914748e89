/* Source lines and inline chains of a binary, from the file that was verified. */
#include "locate/binary.h"
#include "locate/binary_state.h"

static char *find_supplement(void *locator, const struct build_id *id)
{
	struct image *image = locate_debug_file_by_id(locator, id);
	char *path = image ? must_strdup(image_elf(image)->path) : NULL;

	image_close(image);
	return path;
}

/* NULL if the binary has no DWARF. */
static struct image *image_with_lines(struct binary *binary)
{
	struct image *image = binary_shared_image(binary);

	if (!image || !debug_info_is_in(image_elf(image)))
		image = binary_shared_debug_file(binary);
	return image && debug_info_is_in(image_elf(image)) ? image : NULL;
}

static void open_lines(struct binary *binary)
{
	struct binary_state *state = binary->state;
	struct locator *locator = state->sought.locator;
	struct image *image = state->image_with_lines = image_with_lines(binary);
	const struct elf_file *code = image_elf(state->image ? state->image : image);

	/* Another program would follow a container's links out of its root. */
	if (image && locator->options->addr2line && !file_is_in_container(image_elf(image)->path)) {
		state->outside_lines = outside_lines_new(
			locator->outside_tool, locator->options->addr2line, image_elf(image));
	} else if (image && !(binary->is_generated && image_elf(image)->file.is_copy)) {
		struct debug_search search = {
			.symfs = locator->options->symfs ? locator->options->symfs
							 : binary->identity.root,
			.binary_path = code->path,
			.recorded_path = binary->identity.path,
			.find_by_build_id = find_supplement,
			.context = locator,
		};

		state->lines = image_lines_open(image, &search);
	}
	once_end(&state->opening_lines);
}

static void pass_on_notes(const struct binary_state *state)
{
	image_lines_tell(state->lines, state->image_with_lines, state->sought.locator->notes);
}

void binary_describe(struct binary *binary, uint64_t address, enum chain_detail detail,
		     struct source_chain *out)
{
	struct binary_state *state = binary->state;

	if (once_begin(&state->opening_lines))
		open_lines(binary);
	if ((detail & CHAIN_DECLARATIONS) && state->sought.locator->options->shows_inline_scopes)
		detail |= CHAIN_SCOPES;
	out->count = 0;
	if (state->lines) {
		debug_info_describe(image_lines_info(state->lines), address, detail, out);
		pass_on_notes(state);
	} else if (state->outside_lines) {
		outside_lines_lookup(state->outside_lines, address, out);
	} else if (state->image_with_lines) {
		passing_lines_lookup(&state->sought.locator->injected_lines,
				     image_elf(state->image_with_lines), address,
				     state->sought.locator->notes, out);
	} else if (state->jit) {
		jitdump_source_chain(&state->jit->dump, address, out);
	}
}

void binary_source_chain(struct binary *binary, uint64_t address, struct source_chain *out)
{
	binary_describe(binary, address, CHAIN_LINES, out);
}

const struct call_sites *binary_call_sites(struct binary *binary, uint64_t address)
{
	struct binary_state *state = binary->state;

	if (once_begin(&state->opening_lines))
		open_lines(binary);
	return state->lines ? debug_info_call_sites(image_lines_info(state->lines), address) : NULL;
}

void binary_prepare_lines(struct binary *binary, bool with_tables)
{
	struct binary_state *state = binary->state;

	if (once_try_begin(&state->opening_lines))
		open_lines(binary);
	if (once_is_done(&state->opening_lines) && state->lines) {
		debug_info_prepare(image_lines_info(state->lines), with_tables);
		pass_on_notes(state);
	}
}

void binary_extra_debug_files(const struct binary *binary, debug_extra_file_fn *visit,
			      void *context)
{
	if (binary->state->lines)
		debug_info_extra_files(image_lines_info(binary->state->lines), visit, context);
}
