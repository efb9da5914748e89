/*
 * The mapping files in which ProGuard and R8 say what they renamed. Reading one finds only its
 * classes; their members are parsed when a name asks for them. Any thread may ask.
 */
#pragma once

#include "base/error.h"

struct proguard;

struct proguard *proguard_new(void);
void proguard_free(struct proguard *proguard); /* Accepts NULL. */
/* Call it for every file before the first question. */
bool proguard_add_file(struct proguard *proguard, const char *path, struct error *err);

/*
 * Every method that "package.Class.method" may have been, with " | " between them, for the caller
 * to free. NULL if no file has the class.
 */
char *proguard_original_name(struct proguard *proguard, const char *name);
/* Whether any question so far was about a class of the files. */
bool proguard_was_used(const struct proguard *proguard);
