/* Finding the files of a binary, and proving that they are the right ones. */
#pragma once

#include "locate/search.h"

/* What a search has come to. Zeroed means that it has not begun. The holder owns the members. */
struct finding {
	struct elf_file *image;
	struct elf_file *debug_file; /* The right build, but without its code. */
	enum binary_status refusal;
	char *problem; /* Of the first file that was refused. */
};

/* Each stops at the first right image. */
void locate_among(const struct binary *binary, const struct path_list *list, struct finding *found);
void locate_file(const struct binary *binary, struct finding *found);
void locate_vdso(const struct binary *binary, struct finding *found);
void locate_by_download(const struct binary *binary, struct finding *found);
void finding_free(struct finding *found);

/* The caller owns the result, which may be NULL. The binary need not have an image. */
struct elf_file *locate_debug_file(struct binary *binary);
/* The debug file with this build id, or NULL. The caller owns it. */
struct elf_file *locate_debug_file_by_id(const struct binary_set *set, const struct build_id *id);
/* The file name in .gnu_debuglink; "" if there is none. */
const char *debug_link_name(const struct elf_file *image);
