/* What the web report needs to set samples against others: a baseline's, or another stretch's. */
#pragma once

#include "export/html/tree.h"

/* Writes the member "baseline". It may add labels and nodes, so those are written after it. */
void html_baseline_write(struct html_tree *tree, const struct baseline *baseline);
/* Writes the member "matching", with which web/compare/ names functions as `compare` does. */
void html_matching_write(struct html_page *page);
