/* The code of the hottest functions, for the web report. web/code.js gives it its costs. */
#pragma once

#include "export/html/page.h"

/*
 * Writes the member "code". The result, which the caller frees, has for each location 1 + the index
 * of its instruction among all that were written, or 0.
 */
uint32_t *html_listings_write(struct html_page *page);
