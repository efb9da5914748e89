/* inflate-largest FILE: inflates its largest compressed section with libdeflate, to be timed. */
#include <fcntl.h>
#include <gelf.h>
#include <libdeflate.h>
#include <stdlib.h>

static int inflate_section(Elf *elf, Elf_Scn *section, size_t size)
{
	size_t header_size = gelf_fsize(elf, ELF_T_CHDR, 1, EV_CURRENT);
	const Elf_Data *stored = elf_rawdata(section, NULL);
	void *out = malloc(size);
	enum libdeflate_result result = libdeflate_zlib_decompress(
		libdeflate_alloc_decompressor(), (const char *)stored->d_buf + header_size,
		stored->d_size - header_size, out, size, NULL);

	free(out);
	return result != LIBDEFLATE_SUCCESS;
}

int main(int argc, char **argv)
{
	Elf_Scn *largest = NULL;
	size_t size = 0;
	GElf_Chdr header;
	Elf *elf;

	elf_version(EV_CURRENT);
	elf = elf_begin(open(argv[argc - 1], O_RDONLY), ELF_C_READ_MMAP, NULL);
	for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
		if (gelf_getchdr(section, &header) && header.ch_size > size) {
			largest = section;
			size = header.ch_size;
		}
	}
	return largest ? inflate_section(elf, largest, size) : 1;
}
