#include "locate/binary_set.h"

#include "locate/binary_state.h"
#include "locate/embedded.h"
#include "locate/places/android.h"

#define MOST_IDS_OF_A_PATH 256

static bool has_path(const void *item, const void *path)
{
	return string_equals(((const struct recorded_path *)item)->path, path);
}

static struct recorded_path *recorded_path(struct binary_set *set, const char *path)
{
	uint64_t hash = hash_string(path);
	struct recorded_path *recorded = table_find(&set->paths, hash, has_path, path);

	if (!recorded) {
		recorded = ARENA_NEW(&set->arena, struct recorded_path);
		recorded->path = arena_strdup(&set->arena, path);
		table_insert(&set->paths, hash, recorded);
	}
	return recorded;
}

static void list_id(struct recorded_path *recorded, const struct build_id *id)
{
	recorded->listings++;
	vector_for_each(listed, &recorded->listed_ids) {
		if (build_id_equals(listed, id))
			return;
	}
	if (id->size && recorded->listed_ids.count < MOST_IDS_OF_A_PATH)
		vector_push(&recorded->listed_ids, *id);
	vector_shrink(&recorded->listed_ids);
}

static void index_recorded_ids(struct binary_set *set)
{
	vector_for_each(entry, &set->recording->build_ids) {
		bool is_guest =
			entry->mode == CPU_MODE_GUEST_KERNEL || entry->mode == CPU_MODE_GUEST_USER;

		if (!is_guest)
			list_id(recorded_path(set, entry->path), &entry->id);
	}
}

struct binary_set *binary_set_new(const struct lookup_options *options,
				  const struct recording_info *recording, struct notes *notes)
{
	struct binary_set *set = NEW(struct binary_set);

	set->options = *options;
	set->recording = recording;
	set->notes = notes;
	if (recording) {
		set->arch = recording->machine ? arch_from_uname(recording->machine) : NULL;
		index_recorded_ids(set);
		embedded_index(recording, &set->embedded_files);
	}
	set->locator = (struct locator){ &set->options, recording, set->arch, notes,
					 .outside_tool = &set->outside_tool };
	locator_start(&set->locator);
	set->kernel = kernel_new(&set->locator);
	set->unknown = binary_set_get(
		set, (struct binary_identity){ .kind = BINARY_NO_FILE, .path = "[unknown]" });
	return set;
}

void binary_set_free(struct binary_set *set)
{
	if (!set)
		return;
	vector_for_each(binary, &set->binaries)
		binary_free(*binary);
	kernel_free(set->kernel);
	vector_free(&set->binaries);
	table_free(&set->by_identity);
	table_for_each(slot, &set->paths)
		vector_free(&((struct recorded_path *)slot->item)->listed_ids);
	table_free(&set->paths);
	arena_free(&set->arena);
	table_free(&set->embedded_files);
	locator_free(&set->locator);
	string_set_free(&set->strings);
	free(set);
}

static bool has_identity(const void *item, const void *key)
{
	const struct binary_identity *a = &((const struct binary *)item)->identity, *b = key;

	return a->kind == b->kind && a->load_address == b->load_address && a->piece == b->piece &&
	       mapped_inode_equals(&a->file, &b->file) &&
	       build_id_equals(&a->build_id, &b->build_id) && string_equals(a->path, b->path);
}

/* "/lib/modules/6.1/snd-hda.ko.xz" is "[snd_hda]", as kallsyms has it. */
static char *module_name(const char *path)
{
	const char *file = path_base_name(path);
	const char *extension = strstr(file, ".ko");
	char *name = extension ? must_format("[%.*s]", (int)(extension - file), file)
			       : must_strdup(file);

	for (char *dash = name; (dash = strchr(dash, '-'));)
		*dash = '_';
	return name;
}

static char *short_name(const struct binary_identity *identity)
{
	if (identity->kind == BINARY_MODULE)
		return module_name(identity->path);
	if (identity->kind == BINARY_JIT && identity->java_code != EXECUTION_JIT)
		return must_format("[JIT] tid %d", identity->pid);
	return must_strdup(path_base_name(identity->path));
}

/* A deleted file also counts for the path that it had. */
static void count_file(struct binary_set *set, const struct binary_identity *identity)
{
	AUTO_FREE char *plain_path = identity_file_path(identity);
	struct recorded_path *own = recorded_path(set, identity->path);
	struct recorded_path *plain = recorded_path(set, plain_path);

	if (!identity->file.inode)
		return;
	own->has_files_of_one_device |=
		own->has_last_device && own->last_device == identity->file.device;
	own->has_last_device = true;
	own->last_device = identity->file.device;
	own->file_count++;
	if (plain != own) {
		own->file_count++;
		plain->file_count++;
	}
}

struct binary *binary_set_get(struct binary_set *set, struct binary_identity identity)
{
	const struct embedded_file *embedded = embedded_find(&set->embedded_files, &identity);
	struct recorded_path *recorded = recorded_path(set, identity.path);
	AUTO_FREE char *name = NULL;
	struct binary *binary;
	uint64_t hash;

	/* Of several ids, only the inode can tell which is this file's. Else the first counts. */
	if (!identity.build_id.size && recorded->listed_ids.count &&
	    (recorded->listed_ids.count == 1 || !identity.file.inode))
		identity.build_id = recorded->listed_ids.items[0];
	hash = hash_string(identity.path) ^
	       hash_combine(identity.load_address + identity.piece, identity.file.inode) ^
	       hash_bytes(identity.build_id.bytes, sizeof(identity.build_id.bytes));
	binary = table_find(&set->by_identity, hash, has_identity, &identity);
	if (binary)
		return binary;

	name = short_name(&identity);
	binary = NEW(struct binary);
	binary->identity = identity;
	binary->identity.path = recorded->path;
	binary->name = string_set_add(&set->strings, name);
	binary->index = set->binaries.count;
	binary->set = set;
	binary->is_generated = identity.kind == BINARY_JIT || identity_is_injected(&identity);
	binary->state = NEW(struct binary_state);
	binary->state->sought = (struct sought){ &set->locator, &binary->identity, binary->name,
						 embedded, .path = recorded };
	if (android_has_own_spelling(&binary->state->sought))
		binary->state->own_spellings = NEW(struct demangled_names);
	count_file(set, &binary->identity);
	if (binary_is_kernel(binary))
		binary->state->kernel_part = kernel_part_new(set->kernel, &binary->state->sought);
	vector_push(&set->binaries, binary);
	table_insert(&set->by_identity, hash, binary);
	return binary;
}

struct binary *binary_set_kernel(struct binary_set *set)
{
	if (!set->core_kernel)
		set->core_kernel = binary_set_get(set, kernel_settle_identity(set->kernel));
	return set->core_kernel;
}

bool binary_set_open(struct binary_set *set, const char *path, struct binary **out,
		     struct error *err)
{
	struct binary_state *state;
	struct image *image;

	if (!image_open(set->locator.store, path, &image, err))
		return false;
	*out = binary_set_get(set, (struct binary_identity){ .kind = BINARY_FILE, .path = path });
	state = (*out)->state;
	if (!once_begin(&state->locating)) {
		image_close(image);
		return true;
	}
	state->image = image;
	once_end(&state->locating);
	return true;
}
