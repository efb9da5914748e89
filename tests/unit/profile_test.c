/* A profile outlives its session, and merges in any grouping. */
#include "pipeline/batch.h"
#include "pipeline/collect/collector.h"
#include "unit.h"

static const struct task *read_own_task(const struct sample_question *question)
{
	return question->entry->task;
}

static const struct dimension own_task = { "own task", .task = read_own_task };

static struct session *open_fixture(const char *arch)
{
	static const char *const roots[] = { "tests/fixtures/x86_64/symfs",
					     "tests/fixtures/s390x/symfs" };
	AUTO_FREE char *path = must_format("tests/fixtures/%s/tiny-dwarf/perf.data", arch);
	struct session_options options = { .lookup.symfs = roots[string_equals(arch, "s390x")],
					   .threads = 2,
					   .max_depth = 64 };
	struct session *session;
	struct error err;

	assert_true(session_open(&(struct recording_place){ .path = path, .name = arch }, &options,
				 NULL, &session, &err));
	return session;
}

/* The session is gone before the profile is looked at, which the sanitizers then check. */
static struct profile *collect(const char *arch)
{
	struct profile_options options = { .stacks = true,
					   .detail = NAME_INLINES,
					   .timeline = true };
	struct session *session = open_fixture(arch);
	struct profile *profile;

	profile_options_add(&options, dimension_recording);
	profile_options_add(&options, own_task);
	profile = profile_collect(session, &options);
	session_free(session);
	return profile;
}

static struct profile *merge(struct profile *into, struct profile *part)
{
	profile_merge(into, part);
	profile_free(part);
	return into;
}

/* Every sample in turn, with all that its tally leads to. */
static void describe(struct buffer *text, const struct profile *profile)
{
	vector_for_each(timed, &profile->timeline) {
		const struct tally *tally = &profile->tallies.items[timed->tally];
		const struct stack *stack = profile->stacks.items[tally->stack];
		const struct profile_task *task = profile->tasks.items[tally->task];

		assert_ptr_equal(tally_cell(profile, tally, own_task.name).task, task);
		buffer_format(text, "\n%s %s %s %s", tally_cell(profile, tally, "recording").text,
			      profile->events.items[tally->event]->name, task->host->machine,
			      task->comm);
		for (uint32_t i = 0; i < stack->depth; i++) {
			const struct location *at = &profile->locations.items[stack->locations[i]];

			buffer_format(text, " %s %s+%u", build_id_format(&at->binary->build_id).hex,
				      at->symbol ? at->symbol->name : "?",
				      (unsigned)at->symbol_offset);
			for (uint32_t j = 0; j < at->level_count; j++)
				buffer_format(text, " %s %s:%u",
					      at->levels[j].function->name ?: "?",
					      at->levels[j].file ?: "?", at->levels[j].line);
		}
	}
}

TEST(merging_keeps_every_sample_in_any_grouping)
{
	struct profile *x86 = collect("x86_64"), *s390 = collect("s390x");
	struct profile *merged[] = {
		merge(merge(collect("x86_64"), collect("s390x")), collect("x86_64")),
		merge(collect("x86_64"), merge(collect("s390x"), collect("x86_64"))),
		merge(profile_new(),
		      merge(merge(collect("x86_64"), collect("s390x")), collect("x86_64"))),
	};
	AUTO_BUFFER struct buffer expected = { 0 };

	describe(&expected, x86);
	describe(&expected, s390);
	describe(&expected, x86);
	assert_non_null(strstr(buffer_string(&expected), " leaf "));
	for (size_t i = 0; i < ARRAY_SIZE(merged); i++) {
		AUTO_BUFFER struct buffer text = { 0 };

		describe(&text, merged[i]);
		assert_string_equal(buffer_string(&text), buffer_string(&expected));
		assert_int_equal(merged[i]->recordings.count, 3);
		assert_int_equal(merged[i]->hosts.count, 2);
		assert_int_equal(merged[i]->events.count, 1);
		assert_int_equal(merged[i]->symbols.count,
				 x86->symbols.count + s390->symbols.count);
		assert_int_equal(merged[i]->functions.count, merged[0]->functions.count);
		assert_true(merged[i]->functions.count <
			    x86->functions.count + s390->functions.count);
	}
	for (size_t i = 0; i < ARRAY_SIZE(merged); i++)
		profile_free(merged[i]);
	profile_free(x86);
	profile_free(s390);
}

TEST(an_event_that_a_stage_made_follows_the_recorded_ones)
{
	struct session *session = open_fixture("x86_64");
	const struct event *made =
		session_add_event(session, (struct event){ .name = "asleep", .is_off_cpu = true });
	struct profile *profile = merge(collect("s390x"), profile_describe(session));

	assert_int_equal(made->index, 1);
	session_free(session);
	assert_int_equal(profile->events.count, 2);
	assert_string_equal(profile->events.items[1]->name, "asleep");
	assert_true(profile->events.items[1]->counts_time);
	assert_ptr_equal(profile->events.items[1]->leader, profile->events.items[1]);
	profile_free(profile);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(merging_keeps_every_sample_in_any_grouping),
		cmocka_unit_test(an_event_that_a_stage_made_follows_the_recorded_ones),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
