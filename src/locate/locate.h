/* Finding the files of a binary, and proving that they are the right ones. */
#pragma once

#include "image/image.h"
#include "locate/places/search.h"

/* What a search has come to. Zeroed means that it has not begun. The holder owns the members. */
struct located {
	struct image *image;
	struct image *debug_file; /* The right build, but without its code. */
	enum binary_status refusal;
	char *problem;	   /* Of the first file that was refused. */
	bool is_proven;	   /* By the inode, or by the word of an archive or the user. */
	bool is_ruled_out; /* The file at its path is known to be another. */
	const char *sign;  /* Why the image may be another, as the end of a sentence about it. */
};

/* Each stops at the first right image. */
void locate_among(const struct sought *sought, const struct path_list *list, struct located *found);
void locate_at(const struct sought *sought, const char *path, struct located *found);
/* The same for a file that is known to be the one, whatever its build id. */
void locate_proven(const struct sought *sought, const char *path, struct located *found);
void locate_by_download(const struct sought *sought, struct located *found);
/* Whether locate_at() would take this file. Nothing is kept, not even a refusal. */
bool locate_would_accept(const struct sought *sought, const char *path);
/* Keeps the image if it is the binary's, and otherwise closes it and says why. */
void locate_consider(const struct sought *sought, struct image *image, struct located *found);
void locate_refuse_unreadable(const struct sought *sought, const struct error *err,
			      struct located *found);
/* The first refusal is the one that the user hears of. It takes problem. */
void located_refuse(struct located *found, enum binary_status status, char *problem);
void located_free(struct located *found);

/* The caller owns the result, which may be NULL. So may code. */
struct image *locate_debug_file(const struct sought *sought, const struct image *code);
/* The debug file with this build id, or NULL. The caller owns it. */
struct image *locate_debug_file_by_id(struct locator *locator, const struct build_id *id);
/* The file name in .gnu_debuglink; "" if there is none. */
const char *debug_link_name(const struct elf_file *image);
