/* The input is the text of /proc/kallsyms. */
#include "locate/binary_set.h"
#include "locate/kernel/kernel.h"
#include "symbols.h"

#define TEXT_ADDRESS 0xffffffff81000000

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct input_file file = input_file_create(data, size);
	struct lookup_options options = { .kallsyms = file.path };
	struct recording_info recording = { .path = "/nonexistent/perf.data" };
	struct binary_set *set = binary_set_new(&options, &recording, NULL);
	struct binary_identity module = { .kind = BINARY_MODULE, .path = "[module]" };

	kernel_set_anchor(set->kernel, "_text", TEXT_ADDRESS, 0, &(struct build_id){ 0 });
	check_symbols(binary_symbols(binary_set_kernel(set)));
	check_symbols(binary_symbols(binary_set_get(set, module)));
	binary_set_free(set);
	close(file.fd);
	return 0;
}
