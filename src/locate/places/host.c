#include "locate/places/host.h"

#include <fcntl.h>
#include <link.h>
#include <sys/auxv.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "base/clock.h"
#include "image/elf/file.h"

/* From the last sample until the recorder has written the last build id. */
#define LONGEST_FINISH_SECONDS 120

struct bytes host_vdso(void)
{
	const ElfW(Ehdr) *header = (const ElfW(Ehdr) *)getauxval(AT_SYSINFO_EHDR);

	if (!header)
		return (struct bytes){ 0 };
	/* The section headers come last. */
	return (struct bytes){ (const uint8_t *)header,
			       header->e_shoff + (size_t)header->e_shnum * header->e_shentsize };
}

static struct build_id read_build_id(const char *path)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	uint8_t notes[4096];
	ssize_t size;

	if (fd < 0)
		return (struct build_id){ 0 };
	size = read(fd, notes, sizeof(notes));
	close(fd);
	return build_id_from(
		elf_notes_build_id((struct bytes){ notes, (size_t)MAX(size, 0) }, false));
}

struct build_id host_kernel_build_id(void)
{
	return read_build_id("/sys/kernel/notes");
}

struct build_id host_module_build_id(const char *name)
{
	AUTO_FREE char *path = must_format("/sys/module/%.*s/notes/.note.gnu.build-id",
					   (int)strcspn(name + 1, "]/"), name + 1);

	return read_build_id(path);
}

bool host_made_recording(const struct recording_info *recording)
{
	struct utsname host;

	return recording && recording->hostname && recording->os_release && recording->machine &&
	       uname(&host) == 0 && string_equals(recording->hostname, host.nodename) &&
	       string_equals(recording->os_release, host.release) &&
	       string_equals(recording->machine, host.machine);
}

bool host_is_foreign_to(const struct recording_info *recording)
{
	struct utsname host;

	return recording && recording->os_release && uname(&host) == 0 &&
	       !string_equals(recording->os_release, host.release) &&
	       !(recording->hostname && string_equals(recording->hostname, host.nodename));
}

/* Samples count time from the boot, so the time of the file gives that of its boot. */
bool host_is_in_boot(const struct recording_info *recording, int64_t last_second)
{
	int64_t booted_at = time(NULL) - (int64_t)(clock_now() / NANOSECONDS_PER_SECOND);

	return last_second &&
	       llabs(recording->modified_at - last_second - booted_at) < LONGEST_FINISH_SECONDS;
}
