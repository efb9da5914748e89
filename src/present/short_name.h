/* Shorter names for a narrow screen. export/web/names.js does the same for the pages. */
#pragma once

#include "base/buffer.h"

/* "map<string, int>::find" becomes "map<…>::find", with the given mark. */
void name_fold_arguments(struct buffer *folded, const char *name, const char *mark);
