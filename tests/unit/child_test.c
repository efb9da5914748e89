#include "toolchain/child.h"

#include <pthread.h>
#include <sys/wait.h>

#include "unit.h"

#define SHELL(script) ((const char *[]){ "sh", "-c", script, NULL })

static const struct child_limits ample = { .seconds = 60, .output_size = 1 << 20 };

static void assert_fails(const char *const *argv, struct child_limits limits, const char *reason)
{
	AUTO_BUFFER struct buffer output = { 0 };
	struct error err;

	assert_false(child_run(argv, limits, &output, NULL, &err));
	assert_non_null(strstr(err.message, reason));
	assert_int_equal(waitpid(-1, NULL, WNOHANG), -1); /* No child is left. */
}

TEST(a_program_runs_in_the_c_locale)
{
	AUTO_BUFFER struct buffer output = { 0 };
	struct error err;

	setenv("LC_ALL", "fr_FR.UTF-8", 1);
	assert_true(
		child_run(SHELL("cat; echo noise >&2; echo $LC_ALL"), ample, &output, NULL, &err));
	assert_string_equal(buffer_string(&output), "C\n");
}

TEST(each_failure_is_named)
{
	assert_fails((const char *[]){ "/nonexistent/tool", NULL }, ample, "no such program");
	assert_fails(SHELL("echo bad file >&2; exit 3"), ample, "status 3: bad file");
	assert_fails(SHELL("kill -TERM $$"), ample, "died (Terminated)");
	assert_fails(SHELL("exec yes"), ample, "printed more than");
	assert_fails(SHELL("exec sleep 600 >&- 2>&-"), (struct child_limits){ 1, 1 },
		     "within 1 seconds");
}

static void *start_echo(void *child)
{
	struct error err;

	return child_start(SHELL("read line; echo $line"), ample, child, &err) ? child : NULL;
}

TEST(a_child_outlives_the_thread_that_started_it_and_may_die_unasked)
{
	struct child *child;
	struct error err;
	pthread_t thread;
	void *started;
	char *line;

	assert_int_equal(pthread_create(&thread, NULL, start_echo, &child), 0);
	pthread_join(thread, &started);
	assert_non_null(started);
	child_ask(child, "first\n");
	assert_true(child_read_line(child, &line, &err));
	assert_string_equal(line, "first");
	waitid(P_ALL, 0, &(siginfo_t){ 0 }, WEXITED | WNOWAIT);
	child_ask(child, "second\n");
	assert_false(child_read_line(child, &line, &err));
	assert_non_null(strstr(err.message, "exited with status 0"));
	child_free(child);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_program_runs_in_the_c_locale),
		cmocka_unit_test(each_failure_is_named),
		cmocka_unit_test(a_child_outlives_the_thread_that_started_it_and_may_die_unasked),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
