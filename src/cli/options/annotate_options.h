/* The options of every command that shows listings. The results borrow from args. */
#pragma once

#include "cli/analysis.h"
#include "present/listing_style.h"

bool annotate_read_tools(const struct analysis *analysis, struct annotator_options *out,
			 struct error *err);
bool annotate_read_style(const struct arguments *args, struct listing_style *out,
			 struct error *err);
