#pragma once

#include "export/format.h"
#include "export/json.h"
#include "model/labels.h"

/* Writes an array with the source and assembly of the hottest functions, for web/listing.js. */
void html_listings_write(const struct export_job *job, const struct labels *labels,
			 struct json *json);
