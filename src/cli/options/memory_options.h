/* What `report --mem-mode` and `mem report` change in a report's defaults. */
#pragma once

#include "cli/options/arguments.h"
#include "model/report/sort_key.h"
#include "perfdata/recording.h"

bool memory_mode_is_asked(const struct arguments *args);
bool memory_check_options(const struct arguments *args, struct error *err);
bool memory_check_recording(const struct recording_info *info, struct error *err);
/* The text of --sort with the defaults filled in, to be freed; NULL if -F alone names the keys. */
char *memory_sort_order(const struct arguments *args);
bool memory_read_sort_keys(const struct arguments *args, const struct recording_info *info,
			   struct key_list *keys, struct error *err);
