#include "process/mappings.h"

#include "locate/kernel/kernel.h"
#include "locate/symdir/apk.h"

/* simpleperf gives each piece of ART's generated code a mapping with this right. */
#define PROTECTION_GENERATED_CODE 0x4000

static struct mapping span(uint64_t start, uint64_t size)
{
	return (struct mapping){ .start = start,
				 .end = start + MIN(size, ~start),
				 .is_executable = true };
}

bool is_anonymous_mapping(const struct mmap_record *mmap)
{
	const char *path = mmap->path;

	if (mmap->build_id.size)
		return false;
	return string_equals(path, "//anon") || string_starts_with(path, "/dev/zero") ||
	       string_starts_with(path, "/anon_hugepage") || string_starts_with(path, "[anon") ||
	       string_starts_with(path, "/memfd:") || string_starts_with(path, "/SYSV") ||
	       string_equals(path, "[heap]") || string_starts_with(path, "[stack");
}

struct binary *jit_map_binary(struct binary_set *binaries, int32_t pid, const char *root)
{
	AUTO_FREE char *path = must_format(JIT_MAP_PATH, pid);

	return binary_set_get(
		binaries, (struct binary_identity){ BINARY_JIT, path, .pid = pid, .root = root });
}

/* If the mapping is of a library inside an APK, it becomes one of that library. */
static void enter_apk(struct binary_set *binaries, struct binary_identity *identity,
		      struct mmap_record *mmap)
{
	struct apk_library library;

	if (!mmap->is_executable || !string_ends_with(mmap->path, ".apk") ||
	    binaries->recording->is_packed ||
	    !apk_find_library(&binaries->locator, mmap->path, identity->first_range, &library))
		return;
	mmap->file_offset -= library.offset;
	identity->path = string_set_add(&binaries->strings, library.path);
	identity->apk = string_set_add(&binaries->strings, library.apk);
	identity->build_id = library.build_id;
	identity->file = (struct mapped_inode){ 0 };
	identity->first_range =
		(struct mapped_range){ mmap->file_offset, mmap->file_offset + mmap->size };
	apk_library_free(&library);
}

struct mapping user_mapping(struct binary_set *binaries, const struct record *record,
			    const char *root)
{
	struct mmap_record own = record->mmap, *mmap = &own;
	struct mapping mapping = span(mmap->start, mmap->size);
	struct binary_identity identity = {
		.kind = BINARY_FILE,
		.path = mmap->path,
		.build_id = mmap->build_id,
		.pid = record->pid,
		.root = root,
		.first_time = record->time,
		.first_address = mmap->start,
		.first_range = { mmap->file_offset, mmap->file_offset + mmap->size },
	};

	mapping.offset = mmap->file_offset;
	mapping.is_executable = mmap->is_executable;
	mapping.is_readable = !mmap->is_version_2 || (mmap->protection & PROTECTION_READ);
	mapping.is_writable = mmap->protection & PROTECTION_WRITE;
	mapping.is_shared = mmap->flags & MAPPING_SHARED;
	if (string_equals(mmap->path, "[vdso]")) {
		identity.kind = BINARY_VDSO;
		identity.is_compat =
			binaries->arch && binaries->arch->compat && mmap->start <= UINT32_MAX;
		if (identity.is_compat)
			identity.path = "[vdso32]";
		mapping.offset = 0;
	} else if (binaries->recording->is_simpleperf &&
		   (mmap->protection & PROTECTION_GENERATED_CODE)) {
		identity.kind = BINARY_JIT;
		identity.java_code = EXECUTION_JIT;
		mapping.offset = mapping.start;
	} else if (is_anonymous_mapping(mmap)) {
		identity.kind = BINARY_NO_FILE;
		if (mmap->is_executable)
			mapping.binary = jit_map_binary(binaries, record->pid, root);
		mapping.offset = mapping.start;
	} else if (mmap->path[0] == '[' || !mmap->path[0]) {
		identity.kind = BINARY_NO_FILE;
	} else {
		identity.file = mapped_inode_of(mmap);
		enter_apk(binaries, &identity, mmap);
		mapping.offset = mmap->file_offset;
	}
	if (!mapping.binary)
		mapping.binary = binary_set_get(binaries, identity);
	binary_note_mapping(mapping.binary, mmap);
	return mapping;
}

struct mapping kernel_mapping(struct binary_set *binaries, const struct record *record)
{
	const struct mmap_record *mmap = &record->mmap;
	struct mapping mapping = span(mmap->start, mmap->size);

	if (string_starts_with(mmap->path, KERNEL_PATH)) {
		kernel_set_anchor(binaries->kernel, mmap->path + strlen(KERNEL_PATH),
				  mmap->file_offset, mapping.end, &mmap->build_id);
		return (struct mapping){ 0 };
	}
	if (mmap->path[0] != '[' && mmap->path[0] != '/')
		return (struct mapping){ 0 };
	mapping.binary = binary_set_get(binaries, (struct binary_identity){
							  .kind = BINARY_MODULE,
							  .path = mmap->path,
							  .build_id = mmap->build_id,
							  .load_address = mmap->start,
							  .size = mapping.end - mapping.start,
						  });
	return mapping;
}

struct mapping ksymbol_mapping(struct binary_set *binaries, const struct ksymbol_record *ksymbol)
{
	struct mapping mapping = span(ksymbol->start, ksymbol->size);

	mapping.binary = binary_set_get(binaries, (struct binary_identity){
							  .kind = BINARY_BPF,
							  .path = ksymbol->name,
							  .load_address = ksymbol->start,
							  .size = mapping.end - mapping.start,
						  });
	return mapping;
}
