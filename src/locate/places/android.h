/* What is particular to Android's binaries. */
#pragma once

#include "locate/locate.h"
#include "locate/locator.h"

/* By the build_id_list of each root that is one of simpleperf's binary_cache folders. */
void locate_in_binary_caches(const struct sought *sought, struct located *found);

/* Whether a file holds bytecode, which only the recorder can name. */
bool android_is_bytecode(const struct binary_identity *identity);

/* Whether a binary's names are spelled by the function below, and not just demangled. */
bool android_has_own_spelling(const struct sought *sought);
/* A name_speller, whose context is the struct sought. */
char *android_spell(const void *sought, const char *stored, enum demangling style);
