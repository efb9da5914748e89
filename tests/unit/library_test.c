/* libreperf through its public header. The figures are those of `report` on the fixtures. */
#include <pthread.h>
#include <reperf.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "api/samples/arrow_abi.h"
#include "unit.h"

#define LIST(...) ((const char *const[]){ __VA_ARGS__, NULL })
#define TINY "tests/fixtures/s390x/tiny-dwarf/perf.data"
#define WAITS "tests/fixtures/s390x/waits/perf.data"
#define SYMFS "--symfs=tests/fixtures/s390x/symfs"
#define TINY_SAMPLES 176
#define TINY_PERIOD 1001001
#define SCRAMBLE_SAMPLES 37 /* It is inlined into leaf. */
#define LEAF_SAMPLES 109
#define THREADS 4
#define MANY 400

static struct reperf_input *open_input(struct reperf_store *store, const char *const *names,
				       const char *const *options)
{
	struct reperf_job *job = reperf_job_new();
	struct reperf_input *input;

	reperf_open(job, store, names, options, &input);
	assert_string_equal(reperf_job_message(job), "");
	reperf_job_free(job);
	return input;
}

/* The samples whose first frame is this function, or all with NULL. SIZE_MAX on failure. */
static size_t count_samples(const struct reperf_input *input, const char *function)
{
	struct reperf_job *job = reperf_job_new();
	const struct reperf_sample *sample;
	struct reperf_samples *samples;
	enum reperf_code code = reperf_samples_open(job, input, NULL, &samples);
	size_t count = 0;

	while (!code && !(code = reperf_samples_next(job, samples, &sample)) && sample)
		count += !function || strcmp(sample->frames[0]->label, function) == 0;
	reperf_samples_free(samples);
	reperf_job_free(job);
	return code ? SIZE_MAX : count;
}

static size_t count_with(const char *name, const char *const *options, const char *function)
{
	struct reperf_input *input = open_input(NULL, LIST(name), options);
	size_t count = count_samples(input, function);

	reperf_input_free(input);
	return count;
}

TEST(options_are_those_of_the_command_line)
{
	assert_int_equal(count_with(TINY, LIST(SYMFS), NULL), TINY_SAMPLES);
	assert_int_equal(count_with(TINY, LIST(SYMFS), "scramble"), SCRAMBLE_SAMPLES);
	assert_int_equal(count_with(TINY, LIST(SYMFS, "--no-inline"), "leaf"), LEAF_SAMPLES);
	assert_int_equal(count_with(TINY, LIST(SYMFS, "--symbols", "leaf"), NULL), LEAF_SAMPLES);
	assert_int_equal(count_with(TINY, LIST("--symdir=tests/fixtures"), "scramble"),
			 SCRAMBLE_SAMPLES);
	assert_int_equal(count_with(TINY, NULL, "[tiny]"), TINY_SAMPLES);
}

static void check_refusal(const char *const *names, const char *const *options,
			  enum reperf_code code, const char *words)
{
	struct reperf_job *job = reperf_job_new();
	struct reperf_input *input;

	assert_int_equal(reperf_open(job, NULL, names, options, &input), code);
	assert_null(input);
	assert_non_null(strstr(reperf_job_message(job), words));
	reperf_job_free(job);
}

TEST(errors_have_codes_and_messages)
{
	check_refusal(NULL, NULL, REPERF_USAGE, "at least one");
	check_refusal(LIST("missing\xff"), NULL, REPERF_NOT_FOUND, "missing\\xff");
	check_refusal(LIST("README.md"), NULL, REPERF_FORMAT, "README.md");
	check_refusal(LIST(TINY), LIST("--symf=x"), REPERF_USAGE, "did you mean --symfs?");
	check_refusal(LIST(TINY), LIST("--symfs"), REPERF_USAGE, "needs a value");
	check_refusal(LIST(TINY), LIST("--inline=1"), REPERF_USAGE, "takes no value");
	check_refusal(LIST(TINY), LIST("-C"), REPERF_USAGE, "is no option");
	check_refusal(LIST(TINY), LIST("--timing"), REPERF_USAGE, "no option --timing");
	check_refusal(LIST(TINY), LIST("--pid=x"), REPERF_USAGE, "--pid");
	check_refusal(LIST(TINY), LIST("--off-cpu"), REPERF_NO_DATA, "leave the CPU");
}

TEST(a_bad_recording_among_several_is_noted)
{
	struct reperf_input *input = open_input(NULL, LIST("README.md", TINY), LIST(SYMFS));
	struct reperf_job *job = reperf_job_new();
	struct reperf_profile *profile;

	assert_int_equal(reperf_collect(job, input, &profile), REPERF_OK);
	assert_int_equal(reperf_job_bad_recordings(job), 1);
	assert_non_null(strstr(reperf_job_note(job, 0), "skipped README.md"));
	assert_int_equal(count_samples(input, NULL), TINY_SAMPLES);
	reperf_profile_free(profile);
	reperf_job_free(job);
	reperf_input_free(input);
}

TEST(a_tracepoint_has_typed_fields)
{
	struct reperf_input *input = open_input(NULL, LIST(WAITS), NULL);
	struct reperf_job *job = reperf_job_new();
	const struct reperf_sample *sample;
	struct reperf_samples *samples;

	assert_int_equal(reperf_samples_open(job, input, LIST("fields"), &samples), REPERF_OK);
	reperf_input_free(input);
	assert_int_equal(reperf_samples_next(job, samples, &sample), REPERF_OK);
	assert_string_equal(sample->event, "sched:sched_waking");
	assert_int_equal(sample->frame_count, 0);
	assert_int_equal(sample->field_count, 4);
	assert_string_equal(sample->fields[0]->text, "perf-exec");
	assert_string_equal(sample->fields[1]->name, "pid");
	assert_int_equal(sample->fields[1]->numbers[0], 129);
	reperf_samples_free(samples);
	reperf_job_free(job);
}

TEST(batches_have_every_column_and_outlast_their_stream)
{
	struct reperf_input *input = open_input(NULL, LIST(WAITS), LIST(SYMFS));
	struct reperf_job *job = reperf_job_new();
	const char *columns[MANY] = { 0 };
	struct reperf_samples *samples;
	struct ArrowArray batch, end;
	struct ArrowSchema schema;
	size_t count = 0;

	while ((columns[count] = reperf_column(count, NULL)))
		count++;
	assert_int_equal(reperf_samples_open(job, input, columns, &samples), REPERF_OK);
	reperf_samples_schema(samples, &schema);
	assert_int_equal(reperf_samples_next_batch(job, samples, &batch), REPERF_OK);
	assert_int_equal(reperf_samples_next_batch(job, samples, &end), REPERF_OK);
	reperf_samples_free(samples);
	assert_null(end.release);
	assert_int_equal(batch.length, count_samples(input, NULL));
	assert_int_equal(batch.n_children, count);
	assert_string_equal(schema.children[1]->name, "event");
	assert_memory_equal(batch.children[1]->buffers[2], "sched:sched_waking", 18);
	batch.release(&batch);
	schema.release(&schema);
	reperf_job_free(job);
	reperf_input_free(input);
}

static void *count_on_thread(void *input)
{
	return (void *)(uintptr_t)count_samples(input, "scramble");
}

TEST(threads_share_an_input_and_a_store)
{
	struct reperf_store *store = reperf_store_new();
	struct reperf_input *input = open_input(store, LIST(TINY, TINY), LIST(SYMFS));
	pthread_t threads[THREADS];

	reperf_store_free(store);
	for (size_t i = 0; i < THREADS; i++)
		assert_int_equal(pthread_create(&threads[i], NULL, count_on_thread, input), 0);
	for (size_t i = 0; i < THREADS; i++) {
		void *count;

		pthread_join(threads[i], &count);
		assert_int_equal((uintptr_t)count, 2 * SCRAMBLE_SAMPLES);
	}
	reperf_input_free(input);
}

static char *temporary_path(const char *name)
{
	char *path;

	assert_true(asprintf(&path, "%s/reperf-test-%d-%s", P_tmpdir, (int)getpid(), name) > 0);
	return path;
}

struct feeder {
	const char *pipe;
	struct reperf_job *job;
};

/* Opening the pipe waits for its reader, so the job is cancelled while its call runs. */
static void *cancel_then_feed(void *context)
{
	const struct feeder *feeder = context;
	FILE *to = fopen(feeder->pipe, "we"), *from = fopen(TINY, "re");

	reperf_job_cancel(feeder->job);
	for (int c; (c = getc(from)) != EOF && putc(c, to) != EOF;)
		continue;
	fclose(from);
	fclose(to);
	return NULL;
}

TEST(a_cancelled_export_leaves_no_file)
{
	char *pipe = temporary_path("pipe"), *path = temporary_path("cancelled.svg");
	struct feeder feeder = { pipe, reperf_job_new() };
	struct reperf_input *input;
	pthread_t thread;

	signal(SIGPIPE, SIG_IGN);
	assert_int_equal(mkfifo(pipe, S_IRWXU), 0);
	input = open_input(NULL, LIST(pipe), NULL);
	assert_int_equal(pthread_create(&thread, NULL, cancel_then_feed, &feeder), 0);
	assert_int_equal(reperf_export(feeder.job, input, path, NULL), REPERF_CANCELLED);
	pthread_join(thread, NULL);
	assert_int_not_equal(access(path, F_OK), 0);
	reperf_job_free(feeder.job);
	reperf_input_free(input);
	unlink(pipe);
	free(pipe);
	free(path);
}

TEST(a_stream_can_be_cancelled_or_dropped_half_way)
{
	const char *names[MANY + 1] = { 0 };
	struct reperf_job *job = reperf_job_new();
	const struct reperf_sample *sample;
	struct reperf_samples *samples;
	struct reperf_input *input;

	for (size_t i = 0; i < MANY; i++)
		names[i] = TINY;
	input = open_input(NULL, names, LIST(SYMFS));
	assert_int_equal(reperf_samples_open(job, input, NULL, &samples), REPERF_OK);
	assert_int_equal(reperf_samples_next(job, samples, &sample), REPERF_OK);
	reperf_job_cancel(job);
	assert_int_equal(reperf_samples_next(job, samples, &sample), REPERF_CANCELLED);
	assert_null(sample);
	reperf_samples_free(samples);
	reperf_job_free(job);
	reperf_input_free(input);
}

static void keep_scramble(void *found, const struct reperf_function *function)
{
	if (strcmp(function->label, "scramble") == 0 && function->is_inlined)
		*(uint64_t *)found += function->self_period;
}

TEST(profiles_merge_and_packs_read_back)
{
	struct reperf_input *input = open_input(NULL, LIST(TINY), LIST(SYMFS)), *packed;
	struct reperf_job *job = reperf_job_new();
	char *path = temporary_path("tiny.pack");
	struct reperf_profile *first, *second;
	uint64_t period = 0;

	assert_int_equal(reperf_pack(job, input, path), REPERF_OK);
	packed = open_input(NULL, LIST(path), NULL);
	assert_int_equal(reperf_collect(job, input, &first), REPERF_OK);
	assert_int_equal(reperf_collect(job, packed, &second), REPERF_OK);
	assert_int_equal(reperf_export(job, packed, path, LIST("--format=svg")), REPERF_USAGE);
	assert_non_null(strstr(reperf_job_message(job), "is an input"));
	unlink(path);
	reperf_profile_merge(first, second);
	reperf_profile_free(second);
	reperf_profile_functions(first, keep_scramble, &period);
	assert_int_equal(period, (uint64_t)2 * SCRAMBLE_SAMPLES * TINY_PERIOD);
	reperf_profile_free(first);
	reperf_input_free(packed);
	reperf_input_free(input);
	reperf_job_free(job);
	free(path);
}

TEST(each_side_of_a_comparison_has_its_own_options)
{
	struct reperf_input *before = open_input(NULL, LIST(TINY), LIST(SYMFS, "--symbols=leaf"));
	struct reperf_input *after = open_input(NULL, LIST(TINY), LIST(SYMFS));
	struct reperf_job *job = reperf_job_new();
	char *text;

	assert_int_equal(reperf_compare(job, before, after, LIST("--fail-above=5"), &text),
			 REPERF_THRESHOLD);
	assert_non_null(strstr(reperf_job_message(job), "grew by 61.5%"));
	assert_non_null(strstr(text, "tail_target"));
	free(text);
	reperf_input_free(before);
	reperf_input_free(after);
	reperf_job_free(job);
}

static void spell_frame(void *out, const struct reperf_frame *frame)
{
	fprintf(out, "%s:%u%s ", frame->function, frame->line, frame->is_inlined ? "i" : "");
}

TEST(an_address_gives_its_inline_chain)
{
	struct reperf_job *job = reperf_job_new();
	char text[BUFSIZ] = "";
	FILE *out = fmemopen(text, sizeof(text), "w");
	struct reperf_binary *binary;

	assert_int_equal(reperf_binary_open(job, NULL, "README.md", NULL, &binary), REPERF_FORMAT);
	assert_int_equal(reperf_binary_open(job, NULL, "tests/fixtures/x86_64/symfs/opt/demo/tiny",
					    NULL, &binary),
			 REPERF_OK);
	assert_int_equal(reperf_binary_frames(job, binary, 0x400229, spell_frame, out), REPERF_OK);
	assert_int_equal(reperf_binary_frames(job, binary, 1, spell_frame, out), REPERF_OK);
	fclose(out);
	assert_string_equal(text, "scramble:18i step:24i leaf:37 ");
	reperf_binary_free(binary);
	reperf_job_free(job);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(options_are_those_of_the_command_line),
		cmocka_unit_test(errors_have_codes_and_messages),
		cmocka_unit_test(a_bad_recording_among_several_is_noted),
		cmocka_unit_test(a_tracepoint_has_typed_fields),
		cmocka_unit_test(batches_have_every_column_and_outlast_their_stream),
		cmocka_unit_test(threads_share_an_input_and_a_store),
		cmocka_unit_test(a_cancelled_export_leaves_no_file),
		cmocka_unit_test(a_stream_can_be_cancelled_or_dropped_half_way),
		cmocka_unit_test(profiles_merge_and_packs_read_back),
		cmocka_unit_test(each_side_of_a_comparison_has_its_own_options),
		cmocka_unit_test(an_address_gives_its_inline_chain),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
