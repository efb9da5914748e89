/* The input is a mapping file of ProGuard or R8. */
#include "fuzzer.h"
#include "locate/java/proguard.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct input_file file = input_file_create(data, size);
	struct proguard *proguard = proguard_new();
	struct error err;

	if (proguard_add_file(proguard, file.path, &err))
		free(proguard_original_name(proguard, "a.b"));
	proguard_free(proguard);
	close(file.fd);
	return 0;
}
