#include "export/format.h"

#define GZIP_SUFFIX ".gz"

/* clang-format off */
const struct export_format export_formats[] = {
	{ "folded", { ".folded", ".collapsed" }, FORMAT_HOLDS_ONE_EVENT,
	  { "weight", "reverse", "mark-kinds" }, .write = folded_write },
	{ "svg", { ".svg", ".svgz" }, FORMAT_HOLDS_ONE_EVENT | FORMAT_IS_FOR_PEOPLE,
	  { "weight", "reverse", "title", "baseline", "merge-rare-threads" }, .write = svg_write },
	{ "pprof", { ".pprof", ".pb", ".prof" }, FORMAT_IS_COMPRESSED, { 0 }, .write = pprof_write },
	{ "speedscope", { ".speedscope.json", ".speedscope" },
	  FORMAT_HOLDS_ONE_EVENT | FORMAT_NEEDS_TIMELINE | FORMAT_IS_FOR_PEOPLE,
	  { "weight", "title" }, .write = speedscope_write },
	{ "firefox", { ".json" },
	  FORMAT_HOLDS_ONE_EVENT | FORMAT_NEEDS_TIMELINE | FORMAT_COUNTS_SAMPLES | FORMAT_IS_FOR_PEOPLE,
	  { "weight", "title" }, .write = firefox_write },
	{ "jsonl", { ".jsonl", ".ndjson" }, 0, { "show-switch-events" }, .stream = jsonl_stream },
	{ "perf", { ".data" }, FORMAT_IS_RECORDING, { 0 }, .stream = perf_stream },
	{ "html", { ".html", ".htm" }, FORMAT_IS_REPORT | FORMAT_NEEDS_TIMELINE | FORMAT_IS_FOR_PEOPLE,
	  { "title", "baseline", "source", "objdump", "disassembler-style", "prefix", "prefix-strip" },
	  .write = html_write },
	{ 0 },
};
/* clang-format on */

const struct export_format *export_format_named(const char *name)
{
	for (const struct export_format *format = export_formats; format->name; format++) {
		if (string_equals(format->name, name))
			return format;
	}
	return NULL;
}

const struct export_format *export_format_of_path(const char *path)
{
	size_t cut = string_ends_with(path, GZIP_SUFFIX) ? strlen(GZIP_SUFFIX) : 0;
	AUTO_FREE char *plain = must_strndup(path, strlen(path) - cut);

	for (const struct export_format *format = export_formats; format->name; format++) {
		for (size_t i = 0; i < ARRAY_SIZE(format->suffixes) && format->suffixes[i]; i++) {
			if (string_ends_with(plain, format->suffixes[i]))
				return format;
		}
	}
	return NULL;
}

bool export_path_is_compressed(const char *path)
{
	return string_ends_with(path, GZIP_SUFFIX) || string_ends_with(path, ".svgz");
}

void export_note_emptiness(const char *name, struct notes *notes)
{
	notes_add(notes, "%s has no samples to export; check the filters and --event", name);
}
