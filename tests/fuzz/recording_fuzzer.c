/* Reads all of a recording, and touches everything that the reader hands out. */
#include "fuzzer.h"
#include "perfdata/recording.h"
#include "perfdata/sample.h"
#include "text/evlist.h"
#include "text/header.h"

#define RECORDS_PER_RELEASE 16

static void use_bytes(struct buffer *sink, struct bytes bytes)
{
	buffer_add(sink, bytes.data, bytes.size);
}

static void use_sample(struct buffer *sink, const struct record *record)
{
	struct sample sample;

	sample_decode(record->event, &record->sample, &sample);
	use_bytes(sink, sample.chain);
	use_bytes(sink, sample.deferred_chain);
	use_bytes(sink, sample.raw);
	use_bytes(sink, sample.stack);
	use_bytes(sink, sample.user_registers.values);
	use_bytes(sink, sample.interrupt_registers.values);
	for (size_t i = 0; i < sample.branch_count; i++)
		buffer_add_hex(sink, sample_branch(record->event, &sample, i).to, 0);
}

static void use_record(struct buffer *sink, const struct record *record)
{
	buffer_add_text(sink, record->event->leader->name);
	if (record->kind == RECORD_SAMPLE)
		use_sample(sink, record);
	else if (record->kind == RECORD_MMAP)
		buffer_add_text(sink, record->mmap.path);
	else if (record->kind == RECORD_COMM)
		buffer_add_text(sink, record->comm.name);
	else if (record->kind == RECORD_KSYMBOL)
		buffer_add_text(sink, record->ksymbol.name);
}

static void use_info(struct buffer *sink, const struct recording_info *info)
{
	evlist_print(sink, info, EVLIST_ATTRIBUTES, true);
	use_bytes(sink, info->embedded_kallsyms);
	vector_for_each(entry, &info->build_ids)
		buffer_format(sink, "%s %s", entry->path, build_id_format(&entry->id).hex);
	vector_for_each(file, &info->embedded_files) {
		buffer_add_text(sink, file->path);
		vector_for_each(symbol, &file->symbols)
			buffer_add_text(sink, symbol->name);
	}
}

static void use_recording(struct recording *recording)
{
	AUTO_BUFFER struct buffer sink = { 0 };
	struct record batch[RECORDS_PER_RELEASE];
	size_t count;

	header_print(&sink, recording, true);
	use_info(&sink, recording_info(recording));
	do {
		uint64_t mark = recording_mark(recording);

		for (count = 0; count < ARRAY_SIZE(batch); count++) {
			if (recording_next(recording, true, &batch[count]) != READ_RECORD)
				break;
		}
		/* Releasing the batch before must leave this one whole. */
		recording_release(recording, mark);
		for (size_t i = 0; i < count; i++, sink.size = 0)
			use_record(&sink, &batch[i]);
	} while (count);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct input_file file = input_file_create(data, size);
	struct recording *recording;
	struct notes notes = { 0 };
	struct error err;

	if (recording_open(file.path, &notes, &recording, &err)) {
		use_recording(recording);
		recording_free(recording);
	}
	notes_free(&notes);
	close(file.fd);
	return 0;
}
