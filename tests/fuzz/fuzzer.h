/* What every libFuzzer target includes. */
#pragma once

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* The input as a file, for code that takes a path. The caller closes fd. */
struct input_file {
	int fd;
	char path[32];
};

static inline struct input_file input_file_create(const uint8_t *data, size_t size)
{
	struct input_file file = { .fd = memfd_create("input", MFD_CLOEXEC) };

	if (file.fd < 0 || write(file.fd, data, size) != (ssize_t)size)
		abort();
	snprintf(file.path, sizeof(file.path), "/proc/self/fd/%d", file.fd);
	return file;
}
