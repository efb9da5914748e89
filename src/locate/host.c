#include "locate/host.h"

#include <fcntl.h>
#include <link.h>
#include <sys/auxv.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "image/elf/file.h"

struct bytes host_vdso(void)
{
	const ElfW(Ehdr) *header = (const ElfW(Ehdr) *)getauxval(AT_SYSINFO_EHDR);

	if (!header)
		return (struct bytes){ 0 };
	/* The section headers come last. */
	return (struct bytes){ (const uint8_t *)header,
			       header->e_shoff + (size_t)header->e_shnum * header->e_shentsize };
}

struct build_id host_kernel_build_id(void)
{
	int fd = open("/sys/kernel/notes", O_RDONLY | O_CLOEXEC);
	uint8_t notes[4096];
	ssize_t size;

	if (fd < 0)
		return (struct build_id){ 0 };
	size = read(fd, notes, sizeof(notes));
	close(fd);
	return elf_notes_build_id((struct bytes){ notes, (size_t)MAX(size, 0) }, false);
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
