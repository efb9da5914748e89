#include "cli/analysis.h"

#include <stdio.h>
#include <unistd.h>

#include "base/parallel.h"
#include "cli/embedding.h"
#include "cli/options/wait_options.h"
#include "image/code/found_functions.h"
#include "text/header.h"
#include "text/timing.h"

#define SHORTEST_ADDRESS 4 /* In digits; the first page of a file holds its headers. */

const char *const filter_option_names[] = { "comms",	   "pid",	  "tid",   "cpu",
					    "dsos",	   "symbols",	  "time",  "exclude-comms",
					    "exclude-pid", "exclude-tid", "focus", "ignore",
					    "drop-frames", "cgroups",	  NULL };

const char *input_path(const struct arguments *args)
{
	struct stat status;
	bool is_piped = fstat(STDIN_FILENO, &status) == 0 && S_ISFIFO(status.st_mode);

	if (args->embedding)
		return args->embedding->names[0];
	return arguments_value(args, "input",
			       is_piped && access("perf.data", F_OK) != 0 ? "-" : "perf.data");
}

/* Such a name comes from a view for people, and would otherwise match nothing. */
static bool filters_by_found_function(const struct arguments *args)
{
	static const char *const filters[] = { "symbols", "focus", "ignore", "drop-frames" };

	vector_for_each(given, &args->options) {
		const char *name = strstr(given->value ?: "", FOUND_FUNCTION_PREFIX);

		for (size_t i = 0; name && i < ARRAY_SIZE(filters); i++) {
			if (option_is(given->option, filters[i]) &&
			    strspn(name + strlen(FOUND_FUNCTION_PREFIX), "0123456789abcdef") >=
				    SHORTEST_ADDRESS)
				return true;
		}
	}
	return false;
}

/* A pack keeps all that its readers may ask for. */
static void read_name_options(const struct arguments *args, bool is_for_people,
			      struct lookup_options *options)
{
	bool is_default = is_for_people || args->command->bit == FOR_PACK;

	options->finds_functions = arguments_flag(args, "find-functions",
						  is_default || filters_by_found_function(args));
	options->shows_inline_scopes = arguments_flag(
		args, "inline-scopes", is_default && options->demangling != DEMANGLE_NEVER);
}

static bool read_session_options(struct analysis *analysis, const struct analysis_input *input,
				 struct session_options *options, struct error *err)
{
	uint64_t threads = parallel_default_threads(), depth = MAX_STACK_DEPTH;

	if (!arguments_number(analysis->args, "jobs", 1, PARALLEL_MAX_THREADS, &threads, err) ||
	    !arguments_number(analysis->args, "max-stack", 0, INT32_MAX, &depth, err))
		return false;
	*options = (struct session_options){
		.threads = (unsigned)threads,
		.max_depth = MIN(depth, MAX_STACK_DEPTH),
		.stitches = arguments_flag(analysis->args, "stitch", false),
		.stitches_lbr = arguments_flag(analysis->args, "stitch-lbr", false),
		.merges_threads = arguments_flag(analysis->args, "merge-threads", false),
		.restores_tail_calls = arguments_flag(analysis->args, "tail-calls", false),
		.keeps_file_order =
			arguments_flag(analysis->args, "disable-order", false) ||
			arguments_flag(analysis->args, "dump-unsorted-raw-trace", false) ||
			arguments_flag(analysis->args, "show-round-events", false),
		.prints_raw_payloads = arguments_flag(analysis->args, "raw-trace", false),
		.hides_art_frames =
			!arguments_flag(analysis->args, "art-frames", !input->is_for_people),
		.merges_methods =
			arguments_flag(analysis->args, "merge-methods", input->is_for_people),
		.progress_context = &analysis->progress,
	};
	if (analysis->args->embedding)
		options->is_cancelled = analysis->args->embedding->is_cancelled;
	else if (progress_start(&analysis->progress, analysis->args->command->bit == FOR_SCRIPT))
		options->progress = progress_update;
	if (!wait_options_read(analysis->args, &options->waits, err) ||
	    !lookup_read_options(&analysis->lookup, analysis->args, input->symfs, &options->lookup,
				 err))
		return false;
	analysis->threads = options->threads;
	options->lookup.store = input->store;
	read_name_options(analysis->args, input->is_for_people, &options->lookup);
	return true;
}

/* As from --pid "$(pidof gone)", which must not select everything. */
static bool check_not_empty(const struct arguments *args, const char *const *names,
			    struct error *err)
{
	for (const char *const *name = names; *name; name++) {
		size_t position = 0;

		for (const char *value; (value = arguments_next_value(args, *name, &position));) {
			if (!value[strspn(value, " ")])
				return error_usage(err, "--%s is empty; say what to select", *name);
		}
	}
	return true;
}

static bool add_filter(struct filter *filter, const struct option *option, const char *value,
		       struct error *err)
{
	const struct {
		const char *option;
		struct string_set *names;
		struct number_ranges *numbers;
		struct patterns *patterns;
	} lists[] = {
		{ "hosts", .names = &filter->hosts },
		{ "recordings", .names = &filter->recordings },
		{ "comms", .names = &filter->comms },
		{ "exclude-comms", .names = &filter->excluded_comms },
		{ "cgroups", .names = &filter->cgroups },
		{ "dsos", .names = &filter->binaries },
		{ "symbols", .names = &filter->symbols },
		{ "stop-bt", .names = &filter->outermost },
		{ "pid", .numbers = &filter->pids },
		{ "tid", .numbers = &filter->tids },
		{ "exclude-pid", .numbers = &filter->excluded_pids },
		{ "exclude-tid", .numbers = &filter->excluded_tids },
		{ "cpu", .numbers = &filter->cpus },
		{ "CPU", .numbers = &filter->cpus },
		{ "focus", .patterns = &filter->focus },
		{ "ignore", .patterns = &filter->ignored },
		{ "drop-frames", .patterns = &filter->dropped },
		{ "ignore-callees", .patterns = &filter->innermost },
	};

	for (size_t i = 0; i < ARRAY_SIZE(lists); i++) {
		if (!option_is(option, lists[i].option))
			continue;
		if (lists[i].names)
			return filter_add_names(lists[i].names, value, err);
		if (lists[i].numbers)
			return filter_add_numbers(lists[i].numbers, option->name, value, err);
		return patterns_add(lists[i].patterns, option->name, value, err);
	}
	if (option_is(option, "time"))
		vector_push(&filter->time_texts, value);
	return true;
}

/* script's --symbols may list addresses too, each of which stands for --addr-range bytes. */
static bool read_addresses(const struct arguments *args, struct filter *filter, struct error *err)
{
	uint64_t size = 1, address;

	if (!arguments_number(args, "addr-range", 1, UINT64_MAX, &size, err))
		return false;
	table_for_each(slot, &filter->symbols.table) {
		if (string_starts_with(slot->item, "0x") && string_to_number(slot->item, &address))
			vector_push(&filter->addresses.ranges,
				    (struct number_range){ address,
							   address + MIN(size - 1, ~address) });
	}
	if (filter->addresses.ranges.count && args->command->bit != FOR_SCRIPT)
		return error_usage(
			err, "--symbols takes names; addresses are not supported outside script");
	return filter->addresses.ranges.count || !arguments_flag(args, "addr-range", false) ||
	       error_usage(err, "--addr-range needs an address in --symbols, such as 0x4007a0");
}

static bool read_filter(const struct arguments *args, struct filter *filter, struct error *err)
{
	static const char *const of_recordings[] = { "hosts", "recordings", NULL };

	if (!check_not_empty(args, filter_option_names, err) ||
	    !check_not_empty(args, of_recordings, err))
		return false;
	filter->hides_inlined = !arguments_flag(args, "inline", true);
	vector_for_each(given, &args->options) {
		if (given->value && !add_filter(filter, given->option, given->value, err))
			return false;
	}
	filter->opening_name = arguments_value(args, "switch-on", NULL);
	filter->closing_name = arguments_value(args, "switch-off", NULL);
	filter->shows_gate_samples = arguments_flag(args, "show-on-off-events", false);
	filter->has_socket = arguments_flag(args, "socket-filter", false);
	return arguments_number(args, "socket-filter", 0, INT32_MAX, &filter->socket, err) &&
	       read_addresses(args, filter, err);
}

static void note_repeated_input(const struct arguments *args, struct notes *notes)
{
	size_t count = 0;

	vector_for_each(given, &args->options)
		count += option_is(given->option, "input") && !given->is_default;
	if (count > 1)
		notes_add(
			notes,
			"only the last -i, %s, is read; for several recordings, give it a folder, "
			"a quoted pattern such as 'perf.data.*', or @FILE with a name on each line",
			input_path(args));
}

static bool list_inputs(struct analysis *analysis, const struct analysis_input *wanted,
			struct error *err)
{
	const struct arguments *args = analysis->args;
	const char *name = wanted->name ?: input_path(args);
	const char *const *names = &name;
	size_t count = 1;

	if (wanted->is_operands) {
		names = args->operands.items;
		count = args->operands.count;
	} else if (args->embedding && !wanted->name) {
		names = args->embedding->names;
		count = args->embedding->name_count;
	}
	if (!input_list_expand(&analysis->list, names, count, analysis->notes, err))
		return false;
	analysis->list.needs_named = wanted->is_operands;
	return true;
}

bool analysis_check_options(const struct arguments *args, struct error *err)
{
	struct analysis analysis = { .args = args };
	struct session_options options;
	bool ok = read_filter(args, &analysis.filter, err) &&
		  read_session_options(&analysis, &(struct analysis_input){ 0 }, &options, err);

	filter_free(&analysis.filter);
	lookup_free(&analysis.lookup);
	return ok;
}

bool analysis_open(struct analysis *analysis, const struct arguments *args,
		   const struct analysis_input *input, struct notes *notes, struct error *err)
{
	struct analysis_input wanted = input ? *input : (struct analysis_input){ 0 };
	struct session_options options;

	*analysis = (struct analysis){ .args = args, .notes = notes };
	if (args->embedding && args->embedding->store)
		wanted.store = args->embedding->store;
	note_repeated_input(args, notes);
	if (!wanted.symfs)
		lookup_note_repeated_symfs(args, notes);
	if (!read_filter(args, &analysis->filter, err) ||
	    !read_session_options(analysis, &wanted, &options, err) ||
	    !list_inputs(analysis, &wanted, err))
		return false;
	if (!options.lookup.store && analysis->list.inputs.count > 1)
		options.lookup.store = analysis->own_store = image_store_new(IMAGE_STORE_ALLOWANCE);
	return input_reader_open(&analysis->reader, &analysis->list, &options, &analysis->filter,
				 notes, err);
}

bool analysis_gather(struct analysis *analysis, const struct gather_plan *plan, struct error *err)
{
	return gather(&analysis->reader, plan, &analysis->gathered, err);
}

struct printing {
	const struct analysis *analysis;
	session_printer *print;
	const void *context;
	struct output out;
};

static bool print_one(void *context, const struct opened_input *input, struct error *err)
{
	struct printing *printing = context;
	bool ok = printing->out.write_errno ||
		  printing->print(printing->analysis, input->session, printing->context,
				  &printing->out, err);

	output_drain(&printing->out);
	return ok;
}

bool analysis_print_each(struct analysis *analysis, session_printer *print, const void *context,
			 struct error *err)
{
	struct printing printing = { .analysis = analysis, .print = print, .context = context };
	struct error later;

	if (!output_open(&printing.out, "-", err))
		return false;
	if (input_reader_visit(&analysis->reader, print_one, &printing, err))
		return output_finish(&printing.out, err);
	output_finish(&printing.out, &later); /* What was printed so far ends with a whole line. */
	return false;
}

void analysis_note_idle(const struct analysis *analysis, const char *option, const char *reason)
{
	const struct given_option *given = arguments_find(analysis->args, option);

	if (given && !given->is_negated && !given->is_default)
		notes_add(analysis->notes, "--%s has no effect: %s", option, reason);
}

void analysis_print_name(const struct analysis *analysis, const struct session *session,
			 struct buffer *text)
{
	if (!analysis->list.is_set)
		return;
	buffer_add_text(text, "# recording : ");
	buffer_add_name(text, session->info->path);
	buffer_add_char(text, '\n');
}

bool analysis_print_header(const struct analysis *analysis, const struct session *session,
			   struct buffer *text)
{
	if (!arguments_flag(analysis->args, "header-only", false) &&
	    !arguments_flag(analysis->args, "header", false)) {
		analysis_note_idle(analysis, "show-info", "it adds to --header and --header-only");
		return false;
	}
	analysis_print_name(analysis, session, text);
	header_print(text, session->recording, arguments_flag(analysis->args, "show-info", false));
	return true;
}

static void print_timing(const struct timing *timing)
{
	AUTO_BUFFER struct buffer text = { 0 };

	timing_print(&text, timing);
	fputs(buffer_string(&text), stderr);
}

bool analysis_close(struct analysis *analysis, bool ok, struct error *err)
{
	const struct arguments *args = analysis->args;
	struct input_reader *reader = &analysis->reader;

	gathered_free(&analysis->gathered);
	if (reader->used_count && arguments_flag(args, "timing", false))
		print_timing(&reader->timing);
	ok = input_reader_close_sessions(reader, ok, err) && notes_check(analysis->notes, err);
	notes_sort(analysis->notes);
	if (ok && !analysis->omits_summary)
		summary_add_notes(&reader->summary, analysis->list.name,
				  arguments_flag(args, "verbose", false), analysis->notes);
	if (ok)
		lookup_note_unused(&analysis->lookup, analysis->notes);
	if (ok && analysis->list.is_set &&
	    (reader->skipped_count || !(args->embedding || arguments_flag(args, "quiet", false))))
		input_reader_note_count(reader);
	if (args->embedding)
		*args->embedding->bad_count += reader->skipped_count + reader->damaged_count;
	input_reader_free(reader);
	image_store_free(analysis->own_store);
	input_list_free(&analysis->list);
	filter_free(&analysis->filter);
	lookup_free(&analysis->lookup);
	return ok;
}
