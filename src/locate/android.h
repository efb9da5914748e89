/* What is particular to Android's binaries. */
#pragma once

#include "locate/locator.h"

/* The path that a binary_cache folder's build_id_list gives for an id, to be freed; or NULL. */
char *android_cache_find(const char *folder, const struct build_id *id, struct notes *notes);

/* Whether a file holds bytecode, which only the recorder can name. */
bool android_is_bytecode(const struct binary_identity *identity);

/* Whether a binary's names are spelled by the function below, and not just demangled. */
bool android_has_own_spelling(const struct sought *sought);
/* A name_speller, whose context is the struct sought. */
char *android_spell(const void *sought, const char *stored, enum demangling style);
