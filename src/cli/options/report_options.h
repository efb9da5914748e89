/* The command line of `report`, and the part of it that `diff` shares. */
#pragma once

#include "cli/options/arguments.h"
#include "text/report/report.h"

struct report_request {
	struct report_options report;
	struct profile_options profile; /* The least that the report needs. */
	bool counts_threads;		/* It needs to know how many ran at once. */
	regex_t parent;
	struct field_keys *field_keys;
	char *memory_order;
};

/*
 * Defaults depend on what was recorded: info decides, except on whether there are stacks. Call
 * report_request_free() whatever the result.
 */
bool report_request_read(const struct arguments *args, const struct recording_info *info,
			 bool has_stacks, struct report_request *out, struct error *err);
void report_request_free(struct report_request *request);

bool report_read_table_style(const struct arguments *args, struct table_style *style,
			     struct error *err);
bool report_read_percentage(const struct arguments *args, bool *is_relative, struct error *err);
/* --sort; a list that starts with + adds to the default. maker may be NULL. */
bool report_read_sort_keys(const struct arguments *args, const char *by_default,
			   const struct key_maker *maker, struct key_list *keys, struct error *err);
