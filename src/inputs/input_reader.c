#include "inputs/input_reader.h"

#include "base/clock.h"

void input_reader_drop(struct input_reader *reader, struct opened_input *input)
{
	session_free(input->session);
	unpacked_input_close(&input->files);
	if (input->notes) {
		notes_add_all(reader->notes, input->notes);
		notes_free(input->notes);
		free(input->notes);
	}
	*input = (struct opened_input){ 0 };
}

static bool open_session(const struct input_list *list, size_t index,
			 struct session_options options, struct opened_input *out,
			 struct error *err)
{
	const struct listed_input *input = &list->inputs.items[index];
	AUTO_FREE char *folder = input->needs_unpacking ? input_list_folder(list, index) : NULL;
	struct recording_place place = { .name = input->path, .pack_offset = input->pack_offset };

	if (input->failure) {
		*err = *input->failure;
		return false;
	}
	out->notes = NEW(struct notes);
	if (!unpacked_input_open(&out->files, input->source, input->path, folder, out->notes, err))
		return false;
	unpacked_input_add_lookups(&out->files, &options.lookup);
	place.path = out->files.recording;
	if (list->is_set)
		place.member_name = input->name;
	if (!session_open(&place, &options, out->notes, &out->session, err)) {
		unpacked_input_rename_in(&out->files, input->path, err);
		return false;
	}
	recording_rename(out->session->recording, input->name);
	return true;
}

static bool open_if_selected(struct input_reader *reader, size_t index, struct opened_input *out,
			     struct error *err)
{
	const struct listed_input *input = &reader->list->inputs.items[index];
	const struct filter *filter = reader->filter;

	*out = (struct opened_input){ 0 };
	if (!filter_passes_recording(filter, input->name) &&
	    !filter_passes_recording(filter, input->path))
		return true;
	if (!open_session(reader->list, index, reader->options, out, err))
		return false;
	if (filter_passes_host(filter, out->session->info->hostname))
		return filter_fit(filter, out->session->info, &out->session->filter, err);
	input_reader_drop(reader, out);
	return true;
}

bool input_reader_take(struct input_reader *reader, size_t index, struct opened_input *out,
		       struct error *err)
{
	if (index != reader->first_index)
		return open_if_selected(reader, index, out, err);
	*out = reader->first;
	reader->first = (struct opened_input){ 0 };
	return true;
}

/* The other failures would be the same for the next recording, or say nothing about this one. */
static bool is_fault_of_input(const struct error *err)
{
	return err->code != ERROR_USAGE && err->code != ERROR_TOOL && !error_is_exhaustion(err);
}

static bool skip(struct input_reader *reader, size_t index, const struct error *err)
{
	const struct input_list *list = reader->list;
	const struct listed_input *input = &list->inputs.items[index];
	AUTO_FREE char *label = must_format("%s: ", input->name);

	if (!list->is_set || (list->needs_named && input->is_named) || !is_fault_of_input(err))
		return false;
	notes_add(reader->notes, "skipped %s%s",
		  string_starts_with(err->message, label) ? "" : label, err->message);
	reader->skipped_count++;
	return true;
}

bool input_reader_settle(struct input_reader *reader, size_t index, struct opened_input *input,
			 bool keeps, bool ok, struct error *err)
{
	struct session *session = input->session;

	if (work_is_cancelled(&reader->options))
		ok = error_usage(err, "the work was cancelled");
	if (ok && session)
		ok = outside_tool_check(&session->binaries->outside_tool, err);
	if (ok && session) {
		reader->used_count++;
		reader->damaged_count += recording_lacks_records(session->recording);
		summary_add(&reader->summary, session);
		session_add_timing(session, &reader->timing);
	}
	if (keeps && session) {
		session_keep_only_binaries(session);
		vector_push(&reader->kept, *input);
		*input = (struct opened_input){ 0 };
	}
	input_reader_drop(reader, input);
	return ok || skip(reader, index, err);
}

bool input_reader_check_used(const struct input_reader *reader, struct error *err)
{
	const struct input_list *list = reader->list;

	if (reader->used_count)
		return true;
	if (reader->skipped_count == list->inputs.count)
		return error_set(err, ERROR_NO_DATA, "no recording in %s can be used", list->name);
	return error_set(err, ERROR_NO_DATA,
			 "no recording in %s passes --hosts and --recordings; "
			 "`report --sort host,recording` lists them",
			 list->name);
}

bool input_reader_open(struct input_reader *reader, const struct input_list *list,
		       const struct session_options *options, const struct filter *filter,
		       struct notes *notes, struct error *err)
{
	*reader = (struct input_reader){
		.list = list,
		.options = *options,
		.filter = filter,
		.notes = notes,
		.timing = { .start = clock_now(), .threads = options->threads },
	};
	for (; reader->first_index < list->inputs.count; reader->first_index++) {
		bool ok = open_if_selected(reader, reader->first_index, &reader->first, err);

		if (ok && reader->first.session)
			return true;
		if (!input_reader_settle(reader, reader->first_index, &reader->first, false, ok,
					 err))
			return false;
	}
	return input_reader_check_used(reader, err);
}

bool input_reader_visit(struct input_reader *reader, input_visitor *visit, void *context,
			struct error *err)
{
	for (size_t i = reader->first_index; i < reader->list->inputs.count; i++) {
		struct opened_input input;
		bool ok = input_reader_take(reader, i, &input, err) &&
			  (!input.session || visit(context, &input, err));

		if (!input_reader_settle(reader, i, &input, false, ok, err))
			return false;
	}
	return input_reader_check_used(reader, err);
}

void input_reader_note_count(const struct input_reader *reader)
{
	size_t count = reader->list->inputs.count;
	size_t left_out = count - reader->used_count - reader->skipped_count;
	AUTO_BUFFER struct buffer rest = { 0 };

	if (reader->skipped_count)
		buffer_format(&rest, "; %zu skipped", reader->skipped_count);
	if (left_out)
		buffer_format(&rest, "; %zu left out by the filters", left_out);
	notes_add(reader->notes, "used %zu of %zu recordings in %s%s", reader->used_count, count,
		  reader->list->name, buffer_string(&rest));
}

bool input_reader_close_sessions(struct input_reader *reader, bool ok, struct error *err)
{
	input_reader_drop(reader, &reader->first);
	vector_for_each(input, &reader->kept) {
		ok = ok && outside_tool_check(&input->session->binaries->outside_tool, err);
		input_reader_drop(reader, input);
	}
	vector_free(&reader->kept);
	return ok;
}

void input_reader_free(struct input_reader *reader)
{
	summary_free(&reader->summary);
}
