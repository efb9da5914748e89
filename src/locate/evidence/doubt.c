#include "locate/evidence/doubt.h"

#include "locate/evidence/mapped_range.h"

#define LARGEST_KERNEL ((uint64_t)128 << 20)

void evidence_add_mapping(struct mapping_evidence *evidence, const struct mmap_record *mmap)
{
	struct mapped_range *code = &evidence->code;

	if (!mmap->is_executable)
		return;
	code->start = code->end ? MIN(code->start, mmap->file_offset) : mmap->file_offset;
	code->end = MAX(code->end, mmap->file_offset + mmap->size);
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

char *doubt_module(struct kernel_part *part, const char *name, const char **remedy)
{
	if (!kernel_part_is_doubtful(part))
		return NULL;
	*remedy =
		"put the .ko file that ran under --symfs DIR, or give that boot's list with --kallsyms FILE";
	return must_format(
		"%s is named by a cached kallsyms that is older than the recording, so if it was rebuilt in between its names are wrong",
		name);
}

char *doubt_file(const struct sought *sought, const struct mapping_evidence *evidence,
		 const struct elf_file *image, const char **remedy)
{
	const char *sign = evidence->sign, *path = sought->identity->path;
	bool is_settled = evidence->is_proven || identity_is_injected(sought->identity);

	if (is_cut_off(image)) {
		*remedy = "copy it again";
		return must_format("%s is cut off, so names in it are missing", image->path);
	}
	if (!is_settled && !sign && sought->identity->file.inode &&
	    sought->path->has_files_of_one_device) {
		*remedy = "record with --buildid-mmap";
		return must_format(
			"%s was several different files during the recording, so names in "
			"it may be wrong",
			path);
	}
	if (!is_settled && !sign && !sought->identity->build_id.size && !evidence->was_anonymous &&
	    !mapped_range_fits(&evidence->code, image))
		sign = "does not have the size that was mapped";
	if (sign && !is_settled) {
		*remedy = "put the file that ran under --symfs DIR";
		return must_format("%s %s, so it may have been rebuilt and its names may be wrong",
				   image->path, sign);
	}
	if (!evidence->was_anonymous)
		return NULL;
	*remedy = "to be sure of them, record a run that leaves its code in the file";
	return must_format(
		"anonymous memory took the place of code of %s, as when that is moved to "
		"huge pages, so its names there are a guess",
		path);
}

char *doubt_jit_map(const struct sought *sought, const struct mapping_evidence *evidence,
		    const char **remedy)
{
	if (!evidence->has_reused_pid)
		return NULL;
	*remedy = "have the runtime write a jitdump, which has times";
	return must_format(
		"%s served several processes that had the same pid, so its names may be wrong",
		sought->identity->path);
}
