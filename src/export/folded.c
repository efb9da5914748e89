/* "thread;caller;leaf weight", as flamegraph.pl reads it. */
#include "export/format.h"
#include "model/flame.h"

/* flamegraph.pl colours by these. */
static const char *const kind_marks[LABEL_KIND_COUNT] = {
	[LABEL_INLINED] = "_[i]",
	[LABEL_KERNEL] = "_[k]",
	[LABEL_JIT] = "_[j]",
};

/*
 * The format has no escapes. ";" would split a frame, and a number after a space at the end of a
 * stack would be taken for the first weight of a differential line.
 */
static void spell_label(struct buffer *text, const struct label *label, bool marks_kind)
{
	size_t end;

	buffer_add_name(text, *label->name ? label->name : "[unnamed]");
	for (size_t i = 0; i < text->size; i++) {
		if (text->data[i] == ';')
			text->data[i] = ':';
	}
	for (end = text->size; end && strchr("0123456789.", text->data[end - 1]);)
		end--;
	if (end && text->data[end - 1] == ' ')
		text->data[end - 1] = '_';
	if (marks_kind && kind_marks[label->kind])
		buffer_add_text(text, kind_marks[label->kind]);
}

static void write_lines(const struct flame *flame, const struct buffer *names, struct sink *sink)
{
	AUTO_FREE size_t *path_sizes =
		must_zalloc(flame->nodes.count, sizeof(size_t)); /* By depth. */
	AUTO_BUFFER struct buffer path = { 0 };

	for (uint32_t i = FLAME_ROOT; (i = flame_next(flame, i, true));) {
		const struct flame_node *node = &flame->nodes.items[i];
		const struct buffer *name = &names[node->label->id];

		path.size = path_sizes[node->depth - 1];
		if (node->depth > 1)
			buffer_add_char(&path, ';');
		buffer_add(&path, name->data, name->size);
		path_sizes[node->depth] = path.size;
		if (!node->self)
			continue;
		buffer_add(&sink->text, buffer_string(&path), path.size);
		buffer_add_char(&sink->text, ' ');
		buffer_add_unsigned(&sink->text, node->self, 0, ' ');
		buffer_add_char(&sink->text, '\n');
		sink_drain(sink);
	}
}

void folded_write(const struct export_job *job)
{
	struct flame_options options = { .event = job->source.event->id,
					 .counts_samples = job->counts_samples,
					 .with_threads = true,
					 .is_reversed = job->is_reversed,
					 .matching = job->marks_kinds ? MATCH_NAME_AND_PLACE
								      : MATCH_NAME };
	struct flame *flame = flame_build(job->source.profile, &options);
	size_t count = flame->labels.all.count;
	AUTO_FREE struct buffer *names = must_zalloc(count, sizeof(*names));

	for (size_t i = 0; i < count; i++)
		spell_label(&names[i], flame->labels.all.items[i], job->marks_kinds);
	write_lines(flame, names, job->sink);
	for (size_t i = 0; i < count; i++)
		buffer_free(&names[i]);
	flame_free(flame);
}
