#include "locate/doubt.h"

#include <fcntl.h>
#include <linux/fs.h>
#include <sys/ioctl.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include "locate/host.h"

#define SMALLEST_PAGE ((uint64_t)4 << 10)
#define LARGEST_PAGE ((uint64_t)64 << 10)
#define LARGEST_KERNEL ((uint64_t)128 << 20)

/* Mappings that perf read from /proc have no generation. */
static bool is_another_file(const struct mapping_evidence *last, const struct mmap_record *mmap)
{
	uint32_t generation = (uint32_t)mmap->inode_generation;

	return last->inode && mmap->inode &&
	       last->device == makedev(mmap->device_major, mmap->device_minor) &&
	       (last->inode != mmap->inode ||
		(last->generation && generation && last->generation != generation));
}

void evidence_add_mapping(struct mapping_evidence *evidence, const struct mmap_record *mmap)
{
	if (!mmap->is_executable)
		return;
	evidence->is_several_files |= is_another_file(evidence, mmap);
	evidence->start =
		evidence->end ? MIN(evidence->start, mmap->file_offset) : mmap->file_offset;
	evidence->end = MAX(evidence->end, mmap->file_offset + mmap->size);
	evidence->device = makedev(mmap->device_major, mmap->device_minor);
	evidence->inode = mmap->inode;
	evidence->generation = (uint32_t)mmap->inode_generation;
}

static uint64_t round_up(uint64_t number, uint64_t page)
{
	return (number + page - 1) & -page;
}

/* A loader maps a segment, or reserves room for all of them with the first one's rights. */
static bool fits_pages(const struct elf_file *elf, const struct mapping_evidence *evidence,
		       uint64_t page)
{
	const struct elf_segment *first = elf_find_segment(elf, PT_LOAD);
	bool starts = false, ends = false;

	for (size_t i = 0; i < elf->segment_count; i++) {
		const struct elf_segment *segment = &elf->segments[i];
		uint64_t span;

		if (segment->type != PT_LOAD)
			continue;
		span = segment->address + segment->memory_size - first->address + first->offset;
		starts |= (segment->offset & -page) == evidence->start;
		ends |= round_up(segment->offset + segment->file_size, page) == evidence->end ||
			round_up(span, page) == evidence->end;
	}
	/* To align a library, glibc reserves more than it spans. */
	return starts && (ends || (!evidence->start && (first->flags & PF_X) &&
				   evidence->end > round_up(elf->bytes.size, page) + page));
}

static bool fits_mappings(const struct elf_file *elf, const struct mapping_evidence *evidence)
{
	for (uint64_t page = SMALLEST_PAGE; page <= LARGEST_PAGE; page *= 2) {
		if (fits_pages(elf, evidence, page))
			return true;
	}
	return !evidence->end;
}

/* File systems hand a deleted file's inode number to the next one, with a new generation. */
static bool has_other_generation(const char *path, uint32_t recorded)
{
	int fd = recorded ? open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK) : -1;
	uint32_t generation[2] = { 0 }; /* The request is declared with a long, and fills an int. */
	bool differs;

	if (fd < 0)
		return false;
	differs = ioctl(fd, FS_IOC_GETVERSION, generation) == 0 && generation[0] != recorded;
	close(fd);
	return differs;
}

static const char *sign_of_replacement(const struct sought *sought,
				       const struct mapping_evidence *evidence,
				       const struct elf_file *image)
{
	const struct stat *status = &image->file.status;
	AUTO_FREE char *path = identity_file_path(sought->identity);

	if (!string_equals(path, image->path) || !host_made_recording(sought->locator->recording))
		return NULL;
	if (status->st_mtime > sought->locator->recording->modified_at)
		return "is newer than the recording";
	/* An overlay shows other numbers than the kernel records, and another device. */
	if (evidence->inode && status->st_dev == evidence->device &&
	    (status->st_ino != evidence->inode || has_other_generation(path, evidence->generation)))
		return string_equals(path, sought->identity->path)
			       ? "has been replaced since it ran"
			       : "has been replaced while some processes still ran it";
	return NULL;
}

static bool is_cut_off(const struct elf_file *elf)
{
	struct cursor c = cursor_at(elf->bytes,
				    elf->is_64 ? offsetof(Elf64_Ehdr, e_shoff)
					       : offsetof(Elf32_Ehdr, e_shoff),
				    elf->swap);

	return cursor_word(&c, elf->is_64) >= elf->bytes.size;
}

/* Some versions of perf stretch the kernel's mapping to the first module, or to the top. */
static bool has_recorded_end(const struct kernel *kernel)
{
	vector_for_each(address, &kernel->module_addresses) {
		if (*address - kernel->text_end < LARGEST_PAGE)
			return false;
	}
	return kernel->anchor_address && kernel->text_end - kernel->anchor_address < LARGEST_KERNEL;
}

/* perf ends the kernel's mapping at _etext or _edata. */
char *doubt_kallsyms(const struct kernel *kernel, const char **remedy)
{
	uint64_t end = kernel->text_end - kernel->slide;

	if (!kernel->kallsyms || !kernel->kallsyms_path || !kernel->kallsyms->text_end ||
	    !has_recorded_end(kernel) || end == kernel->kallsyms->text_end ||
	    end == kernel->kallsyms->data_end)
		return NULL;
	*remedy = "copy /proc/kallsyms as root from the kernel that ran";
	return must_strdup(
		"the kallsyms file is of a kernel of another size, so its names may be wrong");
}

char *doubt_file(const struct sought *sought, const struct mapping_evidence *evidence,
		 const struct elf_file *image, const char **remedy)
{
	const char *sign;

	if (is_cut_off(image)) {
		*remedy = "copy it again";
		return must_format("%s is cut off, so names in it are missing", image->path);
	}
	/* The recording's table has one build id for each path. */
	if (evidence->is_several_files) {
		*remedy = "record with --buildid-mmap";
		return must_format(
			"%s was several different files during the recording, so names in "
			"it may be wrong",
			sought->identity->path);
	}
	if (sought->identity->build_id.size)
		return NULL;
	sign = sign_of_replacement(sought, evidence, image);
	if (!sign && !fits_mappings(image, evidence))
		sign = "does not have the size that was mapped";
	*remedy = "put the file that ran under --symfs DIR";
	return sign ? must_format("%s %s, so it may have been rebuilt and its names may be wrong",
				  image->path, sign)
		    : NULL;
}
