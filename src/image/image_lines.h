/* The DWARF of an image, which recordings share if they would find the same files for it. */
#pragma once

#include "image/dwarf/debug_info.h"
#include "image/image.h"

struct image_lines;

/* The image must have DWARF. The result lasts until image_close(), and keeps nothing of search. */
struct image_lines *image_lines_open(struct image *image, const struct debug_search *search);
struct debug_info *image_lines_info(const struct image_lines *lines);
/* Passes on what has been found missing or damaged so far. It is cheap if nothing has. */
void image_lines_tell(struct image_lines *lines, struct image *image, struct notes *notes);
