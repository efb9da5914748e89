/* Zip files, such as the APKs in which Android keeps libraries. All results borrow the file. */
#pragma once

#include "base/cursor.h"
#include "base/error.h"

/* Between the path of a zip file and the name of a member, as Android writes it. */
#define ZIP_SEPARATOR "!/"

struct zip_member {
	struct bytes name;
	uint64_t header_offset, stored_size, size;
	bool is_stored, is_deflated; /* Neither, if it is encrypted or packed in another way. */
};

struct zip_listing {
	struct bytes zip;
	uint64_t next_entry;
};

bool is_zip_file(struct bytes head);
struct zip_listing zip_list(struct bytes zip);
/* False after the last member, and at damage. */
bool zip_next(struct zip_listing *listing, struct zip_member *out);
bool zip_find(struct bytes zip, const char *name, struct zip_member *out);

/* A member as it lies in the file. */
struct bytes zip_stored_bytes(struct bytes zip, const struct zip_member *member);
/* Inflates as much of a deflated member's start as there is room for, and gives that size. */
size_t zip_inflate_head(struct bytes zip, const struct zip_member *member, uint8_t *head,
			size_t room);
