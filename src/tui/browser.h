/* The terminal browser. Each function returns once the user has left it. */
#pragma once

#include "model/listing/function_choice.h"
#include "model/report/histogram.h"
#include "model/report/sections.h"
#include "present/listing_style.h"

/* How the report starts out. Keys change all of it. */
struct browser_options {
	struct histogram_settings histogram; /* Each section puts in its events. */
	struct key_list columns;
	enum grouping grouping;
	bool is_nested;
	double percent_limit;
	double graph_threshold;
	enum cost_unit graph_unit;
	bool is_graph_relative; /* A branch's share is of its parent. */
	struct listing_style listing;
};

/* Adds what the keys may come to need, as the recording is read only once. */
void browser_require(struct profile_options *options);

/* The annotator's profile must have samples. */
bool browser_show_report(struct annotator *annotator, const struct browser_options *options,
			 struct error *err);
/* Starts with the first function that can be shown, and fails if there is none. */
bool browser_show_functions(struct annotator *annotator, const struct function_choice *choice,
			    const struct listing_style *style, bool by_line, struct error *err);
