#include "locate/places/debuginfod.h"

#include <dlfcn.h>
#include <elfutils/debuginfod.h>
#include <errno.h>
#include <unistd.h>

#include "base/clock.h"

/* Linking the library would add some thirty others to every start. It is never unloaded. */
#define LOAD_LIBRARY() dlopen(DEBUGINFOD_SONAME, RTLD_LAZY | RTLD_NODELETE)
#define CALL(library, function) ((__typeof__(&(function)))dlsym(library, #function))

#define SILENCE_NOTE \
	"cannot download from debuginfod: a server does not answer, and was waited for only once; check DEBUGINFOD_URLS"
/* Of several servers, one that has an answer gives it sooner than this. */
#define PATIENCE_NANOSECONDS (NANOSECONDS_PER_SECOND / 2)

/* What a run has learned about the servers. Its recordings share that through the store. */
struct server_health {
	atomic_bool has_silent_server;
};

struct transfer {
	const struct lookup_options *options;
	struct server_health *health;
	uint64_t started_at;
	bool was_given_up;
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
	transfer->was_given_up = received <= 0 && transfer->health->has_silent_server &&
				 clock_now() - transfer->started_at > PATIENCE_NANOSECONDS;
	return transfer->was_given_up;
}

/* A descriptor, or a negative errno. */
static int request(void *library, struct transfer *transfer, struct bytes id,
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
		client, id.data, (int)id.size, path);
	if (fd >= 0 && CALL(library, debuginfod_get_url)(client) && fstat(fd, &status) == 0) {
		transfer->download.received = transfer->download.size = (uint64_t)status.st_size;
		transfer->download.is_done = true;
		transfer->options->show_download(&transfer->download);
	}
	CALL(library, debuginfod_end)(client);
	return fd;
}

static void *new_health(void *context __attribute__((unused)), size_t *size)
{
	*size = sizeof(struct server_health);
	return NEW(struct server_health);
}

static struct server_health *health_of(struct locator *locator)
{
	static const struct recipe recipe = { new_health, free };

	return holder_get(&locator->holder, &recipe, "", NULL)->value;
}

static bool has_several_servers(void)
{
	const char *servers = getenv(DEBUGINFOD_URLS_ENV_VAR);
	const char *first = servers ? strstr(servers, "://") : NULL;

	return first && strstr(first + 1, "://");
}

/* The library has no way to look in its cache without asking the servers for what is not there. */
static char *find_earlier_download(struct bytes id, enum download_kind kind)
{
	static const struct {
		const char *variable, *folder;
	} caches[] = { { DEBUGINFOD_CACHE_PATH_ENV_VAR, "" },
		       { "HOME", "/.debuginfod_client_cache" },
		       { "XDG_CACHE_HOME", "/debuginfod_client" },
		       { "HOME", "/.cache/debuginfod_client" } };
	AUTO_FREE char *hex = build_id_spell(id);

	for (size_t i = 0; i < ARRAY_SIZE(caches); i++) {
		const char *root = getenv(caches[i].variable);
		AUTO_FREE char *path =
			root ? must_format("%s%s/%s/%s", root, caches[i].folder, hex,
					   kind == DOWNLOAD_EXECUTABLE ? "executable" : "debuginfo")
			     : NULL;
		struct stat status;

		/* An empty file stands for one that no server had. */
		if (path && file_status(path, &status) && status.st_size)
			return must_strdup(path);
	}
	return NULL;
}

static void note_failure(const struct locator *locator, struct transfer *transfer, int cause)
{
	/* A server that fails slowly in any way would do so for every file. */
	bool is_silent =
		!transfer->download.received &&
		(cause == ETIME || cause == ETIMEDOUT ||
		 (cause != ENOENT && clock_now() - transfer->started_at > PATIENCE_NANOSECONDS));

	if (is_silent || transfer->was_given_up) {
		transfer->health->has_silent_server = true;
		notes_add(locator->notes, SILENCE_NOTE);
	} else if (cause != ENOENT) {
		notes_add(locator->notes,
			  "cannot download from debuginfod: %s; check DEBUGINFOD_URLS",
			  strerror(cause));
	}
}

char *debuginfod_fetch(struct locator *locator, struct bytes id, enum download_kind kind,
		       const char *name)
{
	struct transfer transfer = { locator->options,
				     .download = { .name = name,
						   .is_debug_file = kind == DOWNLOAD_DEBUG_FILE } };
	char *path = NULL;
	void *library;
	int fd;

	if (!id.size || !locator->options->show_download)
		return NULL;
	transfer.health = health_of(locator);
	if (transfer.health->has_silent_server && !has_several_servers()) {
		notes_add(locator->notes, SILENCE_NOTE);
		return find_earlier_download(id, kind);
	}
	transfer.started_at = clock_now();
	library = LOAD_LIBRARY();
	if (!library) {
		notes_add(locator->notes, "DEBUGINFOD_URLS is set, but " DEBUGINFOD_SONAME
					  " cannot be loaded; install it, or unset the variable");
		return NULL;
	}
	fd = request(library, &transfer, id, kind, &path);
	dlclose(library);
	if (fd >= 0)
		close(fd);
	else
		note_failure(locator, &transfer, -fd);
	return path;
}
