/* The input is a program, a vmlinux and a module, perhaps compressed; and an APK. */
#include "image/elf/layout.h"
#include "image/go_table.h"
#include "image/zip.h"
#include "locate/binary_set.h"
#include "locate/kernel/kernel.h"
#include "symbols.h"

#define ADDRESSES_TRIED 64
#define ADDRESS_STEP 0x101

static void question_go_table(const struct elf_file *elf)
{
	struct go_function function;
	struct go_table table;
	int32_t size;

	if (!elf || !go_table_open(elf, &table))
		return;
	for (uint64_t i = 0; i < ADDRESSES_TRIED; i++) {
		if (go_table_find(&table, table.text + i * ADDRESS_STEP, &function))
			go_frame_size(&table, &function, table.text + i * ADDRESS_STEP, &size);
	}
}

static void question(struct binary *binary)
{
	uint64_t address;

	check_symbols(binary_symbols(binary));
	question_go_table(binary_image(binary));
	for (uint64_t i = 0; i < ADDRESSES_TRIED; i++) {
		if (binary_address(binary, i * ADDRESS_STEP, &address))
			touch_bytes(binary_code(binary, address));
	}
	if (binary_image(binary))
		elf_original_offset_to_address(binary_image(binary), ADDRESS_STEP, &address);
	free(binary_doubt(binary, &(const char *){ NULL }));
}

static void read_members(struct bytes zip)
{
	struct zip_member member;
	uint8_t head[256];

	for (struct zip_listing listing = zip_list(zip); zip_next(&listing, &member);) {
		touch_bytes(member.name);
		touch_bytes(zip_stored_bytes(zip, &member));
		zip_inflate_head(zip, &member, head, sizeof(head));
	}
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct input_file file = input_file_create(data, size);
	struct lookup_options options = { .symfs = "/proc/self/fd", .vmlinux = file.path };
	struct recording_info recording = { .path = "/nonexistent/perf.data" };
	struct binary_set *set = binary_set_new(&options, &recording, NULL);
	struct binary_identity identity = { .kind = BINARY_FILE, .path = file.path };

	binary_note_mapping(binary_set_get(set, identity),
			    &(struct mmap_record){ .size = size, .is_executable = true });
	question(binary_set_get(set, identity));
	identity.kind = BINARY_MODULE;
	question(binary_set_get(set, identity));
	kernel_set_anchor(set->kernel, "_text", ADDRESS_STEP, 0, &(struct build_id){ 0 });
	question(binary_set_kernel(set));
	binary_set_free(set);
	close(file.fd);
	read_members((struct bytes){ data, size });
	return 0;
}
