/*
 * top_functions RECORDING [OPTION...]: count the samples, and list the functions by their own cost.
 *
 *	cc top_functions.c $(pkg-config --cflags --libs reperf)
 */
#include <inttypes.h>
#include <reperf.h>
#include <stdio.h>

static enum reperf_code count_samples(struct reperf_job *job, const struct reperf_input *input)
{
	const struct reperf_sample *sample;
	struct reperf_samples *samples;
	uint64_t count = 0, period = 0;
	enum reperf_code code = reperf_samples_open(job, input, NULL, &samples);

	while (!code && !(code = reperf_samples_next(job, samples, &sample)) && sample) {
		count++;
		period += sample->period;
	}
	reperf_samples_free(samples);
	if (!code)
		printf("%12" PRIu64 " %8" PRIu64 " in all\n", period, count);
	return code;
}

static void print_function(void *out, const struct reperf_function *function)
{
	if (function->self_samples)
		fprintf(out, "%12" PRIu64 " %8" PRIu64 " %s\n", function->self_period,
			function->self_samples, function->label);
}

static enum reperf_code list_functions(struct reperf_job *job, const struct reperf_input *input)
{
	struct reperf_profile *profile;
	enum reperf_code code = reperf_collect(job, input, &profile);

	if (!code)
		reperf_profile_functions(profile, print_function, stdout);
	reperf_profile_free(profile);
	return code;
}

int main(int argc, const char **argv)
{
	const char *names[] = { argc > 1 ? argv[1] : "perf.data", NULL }, *note;
	struct reperf_job *job = reperf_job_new();
	struct reperf_input *input;
	bool failed = reperf_open(job, NULL, names, argc > 2 ? argv + 2 : NULL, &input) ||
		      count_samples(job, input) || list_functions(job, input);

	for (size_t i = 0; (note = reperf_job_note(job, i)); i++)
		fprintf(stderr, "%s\n", note);
	if (failed)
		fprintf(stderr, "%s\n", reperf_job_message(job));
	reperf_input_free(input);
	reperf_job_free(job);
	return failed;
}
