/* Zip files, such as the APKs in which Android keeps libraries. */
#pragma once

#include "base/cursor.h"

/* Empty if the zip file has no such member, or has it compressed, which cannot be mapped. */
struct bytes zip_stored_member(struct bytes zip, const char *name);
