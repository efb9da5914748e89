#include "locate/places/cache.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <sys/file.h>
#include <unistd.h>

#include "base/output.h"
#include "base/strings.h"

/* From CACHE/.build-id/XX back to CACHE. */
#define LINK_PREFIX "../.."

static char *link_path(const char *cache, const char *id)
{
	return must_format("%s/.build-id/%.2s/%s", cache, id, id + 2);
}

static char *find_member(const char *cache, const struct build_id *id, const char *member)
{
	AUTO_FREE char *link = link_path(cache, build_id_format(id).hex);
	AUTO_FREE char *path = must_format("%s/%s", link, member);

	if (file_is_regular(path))
		return must_strdup(path);
	/* Before perf 4.8 the link led to the file itself. */
	return string_equals(member, CACHED_ELF) && file_is_regular(link) ? must_strdup(link)
									  : NULL;
}

char *cache_find(const char *cache, const struct build_id *id, const char *member)
{
	struct build_id unpadded = *id;
	char *path = NULL;

	/* Old recordings pad ids of 8 and 16 bytes with zeros. */
	while (cache && unpadded.size && !(path = find_member(cache, &unpadded, member)) &&
	       !unpadded.bytes[unpadded.size - 1])
		unpadded.size--;
	return path;
}

bool cache_has(const char *cache, const struct build_id *id)
{
	static const char *const members[] = { CACHED_ELF, CACHED_DEBUG, CACHED_VDSO,
					       CACHED_KALLSYMS };

	for (size_t i = 0; i < ARRAY_SIZE(members); i++) {
		AUTO_FREE char *path = cache_find(cache, id, members[i]);

		if (path)
			return true;
	}
	return false;
}

static bool make_parents(const char *path, struct error *err)
{
	AUTO_FREE char *prefix = must_strdup(path);

	for (char *slash = prefix; (slash = strchr(slash + 1, '/')); *slash = '/') {
		*slash = '\0';
		if (mkdir(prefix, 0755) != 0 && errno != EEXIST)
			return error_errno(
				err, "cannot create %s: %m; choose another --buildid-dir", prefix);
	}
	return true;
}

/* Makes the adds of one id take turns. The result, or -1 where there are no locks, is to close. */
static int lock_folder_of(const char *link)
{
	AUTO_FREE char *folder = path_directory(link);
	int fd = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);

	if (fd >= 0)
		flock(fd, LOCK_EX);
	return fd;
}

/* perf takes no lock, and may have made the link in the meantime. */
static bool make_link(const char *entry, const char *link, struct error *err)
{
	AUTO_FREE char *target = must_format(LINK_PREFIX "/%s", entry);

	return file_is_folder(link) ||
	       ((unlink(link) == 0 || errno == ENOENT) &&
		(symlink(target, link) == 0 || errno == EEXIST)) ||
	       error_errno(err, "cannot create %s: %m", link);
}

/* perf hard-links a member to the program itself, so an older one is never written into. */
static bool write_member(const char *file, struct bytes content, mode_t mode, struct error *err)
{
	struct output out;

	if (!make_parents(file, err) || !output_create(&out, file, mode, err))
		return false;
	output_write(&out, content.data, content.size);
	return output_finish(&out, err);
}

bool cache_add(const char *cache, const struct build_id *id, const char *path, const char *member,
	       const struct mapped_file *source, struct error *err)
{
	struct build_id_text text = build_id_format(id);
	AUTO_FREE char *link = link_path(cache, text.hex);
	AUTO_FREE char *entry = must_format("%s/%s", path + (path[0] == '/'), text.hex);
	AUTO_FREE char *file = NULL;
	int lock;
	bool ok;

	if (!make_parents(link, err))
		return false;
	lock = lock_folder_of(link);
	/* A binary and its debug file share an entry, whichever came first. */
	file = file_is_folder(link) ? must_format("%s/%s", link, member)
				    : must_format("%s/%s/%s", cache, entry, member);
	ok = write_member(file, source->bytes, source->status.st_mode, err) &&
	     make_link(entry, link, err);
	if (lock >= 0)
		close(lock);
	return ok;
}

static bool is_inside(const char *path, const char *folder)
{
	return path && folder && string_starts_with(path, folder) && path[strlen(folder)] == '/';
}

bool cache_remove(const char *cache, const char *id)
{
	static const char *const members[] = { CACHED_ELF, CACHED_DEBUG, CACHED_VDSO,
					       CACHED_KALLSYMS, "probes" };
	AUTO_FREE char *link = link_path(cache, id);
	AUTO_FREE char *entry = realpath(link, NULL);
	AUTO_FREE char *root = realpath(cache, NULL);

	if (unlink(link) != 0)
		return false;
	if (!is_inside(entry, root))
		return true;
	for (size_t i = 0; i < ARRAY_SIZE(members); i++) {
		AUTO_FREE char *file = must_format("%s/%s", entry, members[i]);

		unlink(file);
	}
	remove(entry);
	return true;
}

static void list_link(const char *cache, const char *id, struct cache_listing *out)
{
	AUTO_FREE char *link = link_path(cache, id);
	char target[PATH_MAX] = "";
	struct cache_entry entry = { 0 };
	const char *path = target + strlen(LINK_PREFIX);

	if (strlen(id) >= sizeof(entry.id.hex) || readlink(link, target, sizeof(target) - 1) < 0 ||
	    !string_starts_with(target, LINK_PREFIX "/"))
		return;
	memcpy(entry.id.hex, id, strlen(id));
	entry.path = path_directory(path[1] == '[' ? path + 1 : path);
	vector_push(&out->entries, entry);
}

static int compare_entries(const void *a, const void *b)
{
	return strcmp(((const struct cache_entry *)a)->id.hex,
		      ((const struct cache_entry *)b)->id.hex);
}

void cache_list(const char *cache, struct cache_listing *out)
{
	*out = (struct cache_listing){ 0 };
	for (unsigned first = 0; first <= UINT8_MAX; first++) {
		AUTO_FREE char *folder = must_format("%s/.build-id/%02x", cache, first);
		DIR *listing = opendir(folder);

		if (!listing)
			continue;
		for (struct dirent *link; (link = readdir(listing));) {
			AUTO_FREE char *id = must_format("%02x%s", first, link->d_name);

			list_link(cache, id, out);
		}
		closedir(listing);
	}
	vector_sort(&out->entries, compare_entries);
}

void cache_listing_free(struct cache_listing *listing)
{
	vector_for_each(entry, &listing->entries)
		free(entry->path);
	vector_free(&listing->entries);
}
