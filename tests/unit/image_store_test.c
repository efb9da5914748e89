/* Recordings share what is read from files. The file here is this program, and copies of it. */
#include <stdio.h>
#include <unistd.h>

#include "base/parallel.h"
#include "image/elf/extra_symbols.h"
#include "locate/binary_set.h"
#include "unit.h"

#define SELF "/proc/self/exe"
#define RECORDINGS 1000
#define THREADS 4
#define KERNEL_ADDRESS 0x1010

struct run {
	struct lookup_options options;
	const char *path;
	atomic_size_t right_answers;
};

static char *write_file(struct bytes content)
{
	char *path = must_strdup(P_tmpdir "/reperf-test-XXXXXX");
	int fd = mkstemp(path);

	assert_int_equal(write(fd, content.data, content.size), content.size);
	close(fd);
	return path;
}

/* With the last letter of a name changed wherever it stands, if name is not NULL. */
static char *copy_self(const char *name)
{
	AUTO_FREE uint8_t *copy = NULL;
	struct mapped_file self;
	struct error err;
	size_t size;

	assert_true(file_map(SELF, &self, &err));
	size = self.bytes.size;
	copy = memcpy(must_alloc(size), self.bytes.data, size);
	file_unmap(&self);
	for (uint8_t *found; name && (found = memmem(copy, size, name, strlen(name) + 1));)
		found[strlen(name) - 1] = 'X';
	return write_file((struct bytes){ copy, size });
}

static bool knows_main(struct binary *binary, const char *name)
{
	uint64_t address = elf_symbol_address(binary_image(binary), name);
	const struct symbol *symbol = symtab_find(binary_symbols(binary), address);
	struct source_chain chain;

	binary_source_chain(binary, address, &chain);
	return symbol && string_equals(symbol->name, name) && chain.count &&
	       string_equals(chain.frames[chain.count - 1].function, name);
}

static void read_recording(void *context, size_t index, unsigned worker)
{
	struct run *run = context;
	struct recording_info recording = { .path = "/nonexistent/perf.data" };
	struct binary_set *set = binary_set_new(&run->options, &recording, NULL);
	struct binary *binary = binary_set_get(
		set, (struct binary_identity){ .kind = BINARY_FILE, .path = run->path });
	const struct symbol *symbol =
		symtab_find(binary_symbols(binary_set_kernel(set)), KERNEL_ADDRESS);

	(void)index, (void)worker;
	run->right_answers += binary_symbols(binary)->symbols.count && symbol &&
			      string_equals(symbol->name, "schedule");
	binary_prepare_lines(binary, true);
	binary_set_free(set);
}

static size_t count_reads(size_t recordings, const char *kallsyms)
{
	struct run run = { { image_store_new(0), .kallsyms = kallsyms }, .path = SELF };
	size_t made;

	parallel_for(THREADS, recordings, read_recording, &run);
	assert_int_equal(run.right_answers, recordings);
	made = image_store_counts(run.options.store).made;
	image_store_free(run.options.store);
	return made;
}

TEST(many_recordings_read_as_much_as_one)
{
	static const char text[] = "1000 T schedule\n2000 T _etext\n";
	AUTO_FREE char *kallsyms = write_file((struct bytes){ (const void *)text, strlen(text) });
	size_t once = count_reads(1, kallsyms);

	assert_true(once > 0);
	assert_int_equal(count_reads(RECORDINGS, kallsyms), once);
	unlink(kallsyms);
}

TEST(only_identical_copies_of_a_build_are_shared)
{
	struct lookup_options options = { .store = image_store_new(IMAGE_STORE_ALLOWANCE) };
	AUTO_FREE char *same = copy_self(NULL);
	AUTO_FREE char *patched = copy_self("main");
	const char *paths[] = { SELF, same, patched };
	struct binary_set *sets[ARRAY_SIZE(paths)];
	struct binary *binaries[ARRAY_SIZE(paths)];
	struct error err;

	for (size_t i = 0; i < ARRAY_SIZE(paths); i++) {
		sets[i] = binary_set_new(&options, NULL, NULL);
		assert_true(binary_set_open(sets[i], paths[i], &binaries[i], &err));
		assert_string_equal(binary_image(binaries[i])->path, paths[i]);
		assert_true(knows_main(binaries[i], paths[i] == patched ? "maiX" : "main"));
	}
	assert_ptr_equal(binary_symbols(binaries[0]), binary_symbols(binaries[1]));
	binary_set_free(sets[0]);
	assert_true(knows_main(binaries[1], "main"));
	binary_set_free(sets[1]);
	binary_set_free(sets[2]);
	image_store_free(options.store);
	unlink(same);
	unlink(patched);
}

#define BUILD_SIZE ((size_t)1 << 20)
#define SPARE_BUILDS 8

static void *make_build(void *context, size_t *size)
{
	*size = BUILD_SIZE;
	return must_strdup(context);
}

TEST(a_fleet_of_builds_takes_bounded_room)
{
	static const struct recipe recipe = { make_build, free };
	struct image_store *store = image_store_new(SPARE_BUILDS * BUILD_SIZE);

	for (size_t i = 0; i < RECORDINGS; i++) {
		struct holder holder = { .store = store };
		AUTO_FREE char *key = must_format("build %zu", i);

		assert_string_equal(holder_get(&holder, &recipe, "libc", "libc")->value, "libc");
		assert_string_equal(holder_get(&holder, &recipe, key, key)->value, key);
		holder_release(&holder);
	}
	assert_int_equal(image_store_counts(store).kept, 2 + SPARE_BUILDS);
	assert_int_equal(image_store_counts(store).made, 1 + RECORDINGS);
	image_store_free(store);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(many_recordings_read_as_much_as_one),
		cmocka_unit_test(only_identical_copies_of_a_build_are_shared),
		cmocka_unit_test(a_fleet_of_builds_takes_bounded_room),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
