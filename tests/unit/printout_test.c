/* A compiled print format gives libtraceevent's text, for seeded random payloads. */
#include <glob.h>
#include <stdio.h>

#include "text/tracepoint/compiled/printout.h"
#include "text/tracepoint/guard.h"
#include "unit.h"

#define PAYLOADS_PER_FORMAT 40
#define VALUE_ROOM 64 /* For each field of no fixed size. */
#define KERNEL_STRING_ADDRESS 2

#define FIELDS \
	"name: all\nID: 7\nformat:\n" \
	"\tfield:unsigned short common_type;\toffset:0;\tsize:2;\tsigned:0;\n" \
	"\tfield:int common_pid;\toffset:4;\tsize:4;\tsigned:1;\n\n" \
	"\tfield:s8 a;\toffset:8;\tsize:1;\tsigned:1;\n" \
	"\tfield:short b;\toffset:10;\tsize:2;\tsigned:1;\n" \
	"\tfield:int c;\toffset:12;\tsize:4;\tsigned:1;\n" \
	"\tfield:void * d;\toffset:16;\tsize:8;\tsigned:0;\n" \
	"\tfield:char text[8];\toffset:24;\tsize:8;\tsigned:0;\n" \
	"\tfield:__data_loc char[] far;\toffset:32;\tsize:4;\tsigned:0;\n" \
	"\tfield:__rel_loc char[] near;\toffset:36;\tsize:4;\tsigned:0;\n" \
	"\tfield:u16 list[4];\toffset:40;\tsize:8;\tsigned:0;\n" \
	"\tfield:u8 four[4];\toffset:48;\tsize:4;\tsigned:0;\n" \
	"\tfield:u8 six[6];\toffset:52;\tsize:6;\tsigned:0;\n" \
	"\tfield:u8 sixteen[16];\toffset:64;\tsize:16;\tsigned:0;\n" \
	"\tfield:u8 socket[28];\toffset:80;\tsize:28;\tsigned:0;\n\nprint fmt: "

struct comparison_counts {
	size_t formats, compiled, payloads, printed;
};

static const char *find_symbol(void *context __attribute__((unused)), uint64_t address,
			       uint64_t *start)
{
	*start = address & ~(uint64_t)0xff;
	return address % 3 ? "function" : NULL;
}

static char *resolve_for_library(void *context, unsigned long long *address, char **module)
{
	uint64_t start;
	const char *name = find_symbol(context, *address, &start);

	*address = start;
	*module = NULL;
	return (char *)name;
}

static void put_number(uint8_t *at, size_t size, uint64_t number, bool big_endian)
{
	for (size_t i = 0; i < size; i++)
		at[big_endian ? size - 1 - i : i] = (uint8_t)(number >> 8 * i);
}

/* Small numbers, single bits and zeros are what formats treat specially. */
static uint64_t random_number(uint64_t *seed)
{
	uint64_t bits = random_next(seed), small = random_next(seed) % 12;
	uint64_t choices[] = {
		0, small, small, -small, UINT64_C(1) << bits % 64, bits >> 52, bits
	};

	return choices[random_next(seed) % ARRAY_SIZE(choices)];
}

static size_t fill_payload(const struct payload_layout *layout, bool big_endian, uint64_t *seed,
			   uint8_t *payload)
{
	const struct payload_field *last = &layout->fields[layout->field_count - 1];
	size_t end = (size_t)last->offset + last->size;

	for (size_t i = 0; i < end + layout->field_count * VALUE_ROOM; i++)
		payload[i] = random_next(seed) % 3 ? (uint8_t)random_next(seed) : 0;
	for (const struct payload_field *field = layout->fields; field <= last; field++) {
		size_t size = random_next(seed) % VALUE_ROOM;
		size_t base = field->place == PAYLOAD_REL_LOC ? field->offset + field->size : 0;

		if (field->type == PAYLOAD_NUMBER) {
			put_number(payload + field->offset, field->size, random_number(seed),
				   big_endian);
		} else if (field->place == PAYLOAD_DATA_LOC || field->place == PAYLOAD_REL_LOC) {
			put_number(payload + field->offset, 4, size << 16 | (end - base),
				   big_endian);
			end += size;
		} else if (field->size == 28) { /* A socket's address starts with its family. */
			put_number(payload + field->offset, 2, size % 2 ? 2 : 10, big_endian);
		}
	}
	put_number(payload, 2, layout->id, big_endian);
	return end;
}

static void compare_payloads(struct tep_event *event, const struct printout *printout,
			     const struct payload_layout *layout, bool big_endian,
			     struct comparison_counts *counts)
{
	struct kernel_names names = { .find_symbol = find_symbol };
	AUTO_FREE uint8_t *payload = must_zalloc(1, PAYLOAD_ROOM);
	AUTO_BUFFER struct buffer ours = { 0 };
	uint64_t seed = layout->id;
	struct trace_seq theirs;

	table_put(&names.strings, KERNEL_STRING_ADDRESS, "constant");
	trace_seq_init(&theirs);
	for (int i = 0; i < PAYLOADS_PER_FORMAT; i++, counts->payloads++) {
		size_t size = fill_payload(layout, big_endian, &seed, payload);
		struct tep_record record = { .data = payload, .size = (int)size };

		/* As in the printer, the library finds zeros after the payload. */
		memset(payload + size, 0, layout->field_count * VALUE_ROOM);
		ours.size = 0;
		if (!printout_run(printout, (struct bytes){ payload, size }, &names, &ours))
			continue;
		trace_seq_reset(&theirs);
		tep_print_event(event->tep, &theirs, &record, "%s", TEP_PRINT_INFO);
		trace_seq_terminate(&theirs);
		if (strcmp(buffer_string(&ours), theirs.buffer) != 0)
			fail_msg("%s: '%s', not '%s'", layout->name, ours.data, theirs.buffer);
		counts->printed++;
	}
	trace_seq_destroy(&theirs);
	table_free(&names.strings);
}

/* The container of perf.data around one format. */
static void add_tracing_data(struct buffer *out, const char *format, bool big_endian)
{
	static const char start[] = "\027\010\104tracing0.6";
	uint8_t words[3][8] = { 0 };

	put_number(words[0], 4, 1, big_endian);
	put_number(words[1], 8, strlen(format), big_endian);
	buffer_add(out, start, sizeof(start));
	buffer_add(out, (uint8_t[]){ big_endian, 8 }, 2);
	/* The page size, two nameless empty sections, and no formats of ftrace. */
	buffer_add_repeated(out, 0, 4 + 2 * 9 + 4);
	buffer_add(out, words[0], 4);
	buffer_add(out, "demo", sizeof("demo"));
	buffer_add(out, words[0], 4);
	buffer_add(out, words[1], 8);
	buffer_add_text(out, format);
}

static void compare_format(const char *format, bool big_endian, struct comparison_counts *counts)
{
	struct event event = { .attr.type = EVENT_TRACEPOINT }, *events[] = { &event };
	struct recording_info info = { .events = { events, 1, 1 } };
	AUTO_BUFFER struct buffer container = { 0 };
	const struct printout *printout;
	struct payload_layouts *layouts;
	struct arena arena = { 0 };
	struct tep_handle *parser;
	struct tracing_data data;
	struct tep_event *parsed;

	add_tracing_data(&container, format, big_endian);
	info.tracing_data = (struct bytes){ (const uint8_t *)container.data, container.size };
	tracing_data_parse(info.tracing_data, &data);
	assert_int_equal(data.formats.count, 1);
	event.attr.config = data.formats.items[0].id;
	layouts = payload_layouts_new(&info);
	parser = tracepoint_parser_new(&data);
	tep_set_function_resolver(parser, resolve_for_library, NULL);
	tep_register_print_string(parser, "\"constant\"", KERNEL_STRING_ADDRESS);
	parsed = tracepoint_parse(parser, data.formats.items);
	printout = parsed ? printout_compile(parsed, payload_layout_of(layouts, &event), &arena)
			  : NULL;
	counts->formats += parsed && !parsed->flags;
	counts->compiled += printout != NULL;
	if (printout)
		compare_payloads(parsed, printout, payload_layout_of(layouts, &event), big_endian,
				 counts);
	arena_free(&arena);
	tep_free(parser);
	payload_layouts_free(layouts);
	tracing_data_free(&data);
}

static void compare_own_format(const char *print_format, bool big_endian)
{
	AUTO_FREE char *format = must_format(FIELDS "%s\n", print_format);
	struct comparison_counts counts = { 0 };

	compare_format(format, big_endian, &counts);
	if (counts.printed < PAYLOADS_PER_FORMAT / 4)
		fail_msg("%zu payloads were printed by %s", counts.printed, print_format);
}

TEST(each_construct_in_both_byte_orders)
{
	static const char *const formats[] = {
		"\"plain 100%% \\\"quoted\\\"\\t\\n\"",
		"\"%d %u %x %hd %hhu %ld %llu %Lx %zu\", REC->a, REC->b, REC->c, REC->c, REC->c, REC->c, REC->d, REC->d, REC->d",
		"\"%5d|%-5d|%05d|%08lx|%3u|%#x|%#06llx|%X|%o|%.3d|%i\", REC->c, REC->c, REC->c, REC->d, REC->a, REC->b, REC->d, REC->c, REC->b, REC->a, REC->c",
		"\"%llx %llx %llx %llx %llx\", (u8)REC->d, (short)REC->d, (unsigned int)REC->d, (long)REC->c, (u8 *)REC->d",
		"\"%llx %llx %llx\", (REC->c >> 20) + REC->a * 3 - 1, ~REC->b | 1 << 4, REC->d % 7 + REC->d / 1000",
		"\"%d%d%d%d%d\", !REC->a, REC->a < REC->b || REC->c >= 3, REC->a == 1 && REC->b != 2, REC->a <= 2, REC->b > 4",
		"\"%d %d %d\", REC->list[2], REC->sixteen[REC->a], REC->a ? REC->b : UNKNOWN",
		"\"%s|%-10s|%10s|%.3s|%.*s\", REC->text, __get_str(far), __get_rel_str(near), REC->text, REC->a & 7, REC->text",
		"\"%s %3s\", REC->a & 1 ? \"yes\" : REC->b ? \"no\" : \"\", REC->c ? REC->text : ((void *)0)",
		"\"%s\", __print_flags(REC->b, \"|\", { 1, \"A\" }, { 6, \"B\" }, { 1 << 3, \"C\" }, { UNKNOWN, \"D\" }, { 0, \"E\" })",
		"\"%-6s\", __print_symbolic(REC->c, { 0, \"zero\" }, { NET_RX_SOFTIRQ, \"net\" }, { 2 + 2, \"four\" })",
		"\"%s %s %s\", __print_hex(REC->six, 6), __print_hex_str(REC->sixteen, REC->a & 15), __print_hex(__get_dynamic_array(far), __get_dynamic_array_len(far))",
		"\"%p %ps %pS %pf\", REC->d, REC->d, (void *)REC->d, REC->d",
		"\"%pI4 %pI6c %pM %pU\", REC->four, REC->sixteen, REC->six, REC->sixteen",
	};

	for (size_t i = 0; i < 2 * ARRAY_SIZE(formats); i++)
		compare_own_format(formats[i / 2], i % 2);
}

/* The library reads these in its own machine's order, whatever the recording's. */
TEST(strings_arrays_and_sockets_in_this_byte_order)
{
	compare_own_format("\"%s %s %pISpc\", REC->d, __print_array(REC->list, 3, 2), REC->socket",
			   !needs_swap(true));
}

/* It adds to the two above wherever tracefs can be read. */
TEST(the_formats_of_the_running_kernel)
{
	struct comparison_counts counts = { 0 };
	glob_t found = { 0 };

	glob("/sys/kernel/tracing/events/*/*/format", 0, NULL, &found);
	for (size_t i = 0; i < found.gl_pathc; i++) {
		FILE *file = fopen(found.gl_pathv[i], "re");
		AUTO_FREE char *format = NULL;
		size_t room = 0;

		if (file && getdelim(&format, &room, 0, file) > 0)
			compare_format(format, !needs_swap(true), &counts);
		if (file)
			fclose(file);
	}
	globfree(&found);
	print_message("%zu of %zu formats compile; they print %zu of %zu payloads\n",
		      counts.compiled, counts.formats, counts.printed, counts.payloads);
	assert_true(counts.compiled >= counts.formats * 3 / 4);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(each_construct_in_both_byte_orders),
		cmocka_unit_test(strings_arrays_and_sockets_in_this_byte_order),
		cmocka_unit_test(the_formats_of_the_running_kernel),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
