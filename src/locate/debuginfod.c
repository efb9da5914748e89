#include "locate/debuginfod.h"

#include <dlfcn.h>
#include <elfutils/debuginfod.h>
#include <errno.h>
#include <unistd.h>

/* Linking the library would add some thirty others to every start. It is never unloaded. */
#define LOAD_LIBRARY() dlopen(DEBUGINFOD_SONAME, RTLD_LAZY | RTLD_NODELETE)
#define CALL(library, function) ((__typeof__(&(function)))dlsym(library, #function))

struct transfer {
	const struct lookup_options *options;
	struct download download;
};

static int on_progress(debuginfod_client *client, long received, long size)
{
	void *library = LOAD_LIBRARY();
	struct transfer *transfer = CALL(library, debuginfod_get_user_data)(client);

	/* Without an address, the library is only cleaning its cache. */
	if (CALL(library, debuginfod_get_url)(client) && received > 0) {
		transfer->download.received = (uint64_t)received;
		transfer->download.size = (uint64_t)MAX(size, 0);
		transfer->options->show_download(&transfer->download);
	}
	dlclose(library);
	return 0;
}

/* A descriptor, or a negative errno. */
static int request(void *library, struct transfer *transfer, const struct build_id *id,
		   enum download_kind kind, char **path)
{
	debuginfod_client *client = CALL(library, debuginfod_begin)();
	struct stat status;
	int fd;

	if (!client)
		return -ENOMEM;
	CALL(library, debuginfod_set_user_data)(client, transfer);
	CALL(library, debuginfod_set_progressfn)(client, on_progress);
	fd = (kind == DOWNLOAD_EXECUTABLE ? CALL(library, debuginfod_find_executable)
					  : CALL(library, debuginfod_find_debuginfo))(
		client, id->bytes, id->size, path);
	if (fd >= 0 && CALL(library, debuginfod_get_url)(client) && fstat(fd, &status) == 0) {
		transfer->download.received = transfer->download.size = (uint64_t)status.st_size;
		transfer->download.is_done = true;
		transfer->options->show_download(&transfer->download);
	}
	CALL(library, debuginfod_end)(client);
	return fd;
}

char *debuginfod_fetch(const struct locator *locator, const struct build_id *id,
		       enum download_kind kind, const char *name)
{
	struct transfer transfer = {
		locator->options, { .name = name, .is_debug_file = kind == DOWNLOAD_DEBUG_FILE }
	};
	char *path = NULL;
	void *library;
	int fd;

	if (!id->size || !locator->options->show_download)
		return NULL;
	library = LOAD_LIBRARY();
	if (!library) {
		notes_add(locator->notes, "DEBUGINFOD_URLS is locator, but " DEBUGINFOD_SONAME
					  " cannot be loaded; install it, or unset the variable");
		return NULL;
	}
	fd = request(library, &transfer, id, kind, &path);
	dlclose(library);
	if (fd >= 0)
		close(fd);
	else if (fd != -ENOENT)
		notes_add(locator->notes,
			  "cannot download from debuginfod: %s; check DEBUGINFOD_URLS",
			  strerror(-fd));
	return path;
}
