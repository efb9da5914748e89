#include "image/image.h"

#include "base/strings.h"
#include "image/demangled_names.h"
#include "image/elf/container.h"

struct shared_file {
	struct elf_file *elf;
	atomic_size_t equal_number; /* Of a file that has been found to have the same bytes. */
	struct demangled_names names;
};

struct image {
	/* The shared file, or a copy of its headers under another path, which borrows the rest. */
	struct elf_file *elf;
	struct holder holder;
	struct holder own_copy; /* Of the file that was opened, which may not be the shared one. */
	struct shared_file *file;
	size_t number;
	bool is_mini_debug_file;
};

struct opening {
	const char *path;
	const struct elf_file *layout; /* The relocatable file whose addresses it is to take. */
	struct bytes memory;
	struct error *err;
};

/* elf may be NULL. */
static struct shared_file *share(struct elf_file *elf, size_t *size)
{
	struct shared_file *file = elf ? NEW(struct shared_file) : NULL;

	if (file) {
		file->elf = elf;
		*size = elf->bytes.size;
	}
	return file;
}

static void *read_file(void *context, size_t *size)
{
	const struct opening *opening = context;
	struct elf_file *elf = NULL;

	if (elf_container_open(opening->path, &elf, opening->err) && opening->layout)
		elf_adopt_addresses(elf, opening->layout);
	return share(elf, size);
}

static void *read_memory(void *context, size_t *size)
{
	const struct opening *opening = context;
	struct elf_file *elf = NULL;

	elf_open_memory(opening->path, opening->memory, &elf, opening->err);
	return share(elf, size);
}

static void *read_mini_debug_file(void *code, size_t *size)
{
	return share(elf_open_mini_debug_file(code), size);
}

static void free_file(void *value)
{
	struct shared_file *file = value;

	demangled_names_free(&file->names);
	elf_free(file->elf);
	free(file);
}

static const struct recipe from_file = { read_file, free_file };
static const struct recipe from_memory = { read_memory, free_file };
static const struct recipe from_section = { read_mini_debug_file, free_file };

/* A file that was written over in place no longer has the bytes that were read from it. */
static bool was_overwritten(const struct elf_file *elf)
{
	const struct stat *then = &elf->file.status;
	struct stat now;

	return file_status(elf->path, &now) && now.st_dev == then->st_dev &&
	       now.st_ino == then->st_ino &&
	       (now.st_size != then->st_size ||
		memcmp(&now.st_mtim, &then->st_mtim, sizeof(now.st_mtim)) != 0);
}

static bool has_same_bytes(const struct elf_file *a, const struct elf_file *b)
{
	bool is_same = memcmp(a->bytes.data, b->bytes.data, a->bytes.size) == 0;

	file_drop_part(&a->file, a->bytes);
	file_drop_part(&b->file, b->bytes);
	return is_same;
}

/* One build id is not proof enough: a copy may be stripped, patched or damaged. */
static const struct stored *first_copy(struct holder *holder, const struct stored *own,
				       size_t layout_number)
{
	struct shared_file *file = own->value;
	const struct elf_file *elf = file->elf, *other;
	AUTO_FREE char *key = NULL;
	const struct stored *first;

	if (!elf->build_id.size)
		return own;
	key = must_format("%s %zu %zu", build_id_format(&elf->build_id).hex, elf->bytes.size,
			  layout_number);
	first = holder_claim(holder, own, key);
	other = ((const struct shared_file *)first->value)->elf;
	if (first == own || was_overwritten(other) ||
	    (file->equal_number != first->number && !has_same_bytes(elf, other)))
		return own;
	file->equal_number = first->number;
	return first;
}

/* It takes the holder. stored is NULL if the file could not be read. own may be NULL. */
static struct image *new_image(struct holder holder, const struct stored *stored, const char *path,
			       const struct elf_file *own)
{
	struct image *image;

	if (!stored) {
		holder_release(&holder);
		return NULL;
	}
	image = NEW(struct image);
	image->holder = holder;
	image->file = stored->value;
	image->number = stored->number;
	image->elf = image->file->elf;
	if ((!own || own == image->elf) && string_equals(path, image->elf->path))
		return image;
	image->elf = NEW(struct elf_file);
	*image->elf = *image->file->elf;
	image->elf->path = must_strdup(path);
	if (own)
		image->elf->file.status = own->file.status;
	return image;
}

bool image_open_debug_file(struct image_store *store, const char *path, const struct image *code,
			   struct image **out, struct error *err)
{
	const struct image *layout = code && code->elf->type == ET_REL ? code : NULL;
	struct opening opening = { path, image_elf(layout), .err = err };
	struct holder holder = { .store = store }, own_copy = holder;
	AUTO_FREE char *version = elf_container_version(path);
	AUTO_FREE char *key = must_format("%zu %s", image_number(layout), version);
	const struct stored *own = holder_get(&own_copy, &from_file, key, &opening);
	const struct elf_file *elf = own ? ((struct shared_file *)own->value)->elf : NULL;
	const struct stored *first;

	if (!own) {
		holder_release(&own_copy);
		return false;
	}
	first = first_copy(&holder, own, image_number(layout));
	*out = new_image(holder, first, path, elf);
	/* A spare mapping saves the next comparison for free, but a spare copy is memory. */
	if (first != own && elf->file.is_copy) {
		holder_retire(&own_copy, own);
		holder_release(&own_copy);
	}
	(*out)->own_copy = own_copy;
	return true;
}

bool image_open(struct image_store *store, const char *path, struct image **out, struct error *err)
{
	return image_open_debug_file(store, path, NULL, out, err);
}

struct image *image_open_memory(struct image_store *store, const char *name, struct bytes bytes)
{
	struct holder holder = { .store = store };
	struct error ignored;
	AUTO_FREE char *key = must_format("%p %zu", (const void *)bytes.data, bytes.size);
	const struct stored *stored =
		holder_get(&holder, &from_memory, key,
			   &(struct opening){ name, .memory = bytes, .err = &ignored });

	return new_image(holder, stored, name, NULL);
}

struct image *image_open_mini_debug_file(struct image *code)
{
	struct holder holder = { .store = code->holder.store };
	AUTO_FREE char *key = must_format("%zu", code->number);
	const struct stored *stored = holder_get(&holder, &from_section, key, code->elf);
	struct image *image = new_image(holder, stored, code->elf->path, NULL);

	if (image)
		image->is_mini_debug_file = true;
	return image;
}

void image_close(struct image *image)
{
	if (!image)
		return;
	if (image->elf != image->file->elf) {
		free(image->elf->path);
		free(image->elf);
	}
	holder_release(&image->holder);
	holder_release(&image->own_copy);
	free(image);
}

const struct elf_file *image_elf(const struct image *image)
{
	return image ? image->elf : NULL;
}

bool image_is_mini_debug_file(const struct image *image)
{
	return image && image->is_mini_debug_file;
}

size_t image_number(const struct image *image)
{
	return image ? image->number : 0;
}

struct holder *image_holder(struct image *image)
{
	return &image->holder;
}

const char *image_display_name(struct image *image, const char *mangled, enum demangling style)
{
	return demangled_names_get(&image->file->names, mangled, style);
}

const struct stored *image_variant(struct image *image, const struct recipe *recipe,
				   const char *variant, void *context)
{
	AUTO_FREE char *key = must_format("%zu %s", image->number, variant);

	return holder_get(&image->holder, recipe, key, context);
}

const void *image_table(struct image *image, const struct recipe *recipe)
{
	const struct stored *stored = image_variant(image, recipe, "", image->file->elf);

	return stored ? stored->value : NULL;
}
