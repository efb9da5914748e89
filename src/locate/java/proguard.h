/*
 * The mapping files in which ProGuard and R8 say what they renamed. Reading one finds only its
 * classes; their members are parsed when a name asks for them. Any thread may ask.
 */
#pragma once

#include "base/error.h"
#include "base/notes.h"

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
/* After the last question: says what could not be read, and if none was about a known class. */
void proguard_add_notes(const struct proguard *proguard, struct notes *notes);
