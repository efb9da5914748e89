#include "model/compare/explanation.h"

#include <math.h>

#include "model/compare/search.h"

/* The chance that a program compared with itself has any finding at all. */
#define FALSE_ALARMS 0.01
#define SCORE_OF_FALSE_ALARMS 2.576
/* A change that shows in a function's share must also show, if less clearly, in its own weight. */
#define SUPPORTING_CHANCE 0.05
#define LEAST_SHARE 0.005 /* Of the larger total. */
#define MOST_ROUNDS 64
/* When one share grows the others shrink. Of the two, growth is the likelier cause. */
#define PREFERENCE_FOR_GROWTH 2.0

/* A suspect that has changed by more than its sampling noise. */
struct lead {
	suspect_id suspect;
	double score;
};

struct explainer {
	struct change_search search;
	struct explanation *explanation;
	uint32_t *owners;   /* As for explanation_describe(). */
	struct amount rest; /* Of the paths that no finding has. */
	double *rest_by_run;
	double *allowed_chances; /* By suspect. 0 once it has failed a test. */
	VECTOR(struct lead) leads;
	struct path_set set;
};

/* at is declared as the innermost position of each name in turn. seen, by name, takes the stamp. */
#define for_each_distinct_name(at, path, stamp, seen) \
	for (uint32_t at = 0; at < (path)->depth; (seen)[(path)->shared[at++]] = (stamp)) \
		if ((seen)[(path)->shared[at]] != (stamp))

static void index_paths(struct change_search *search)
{
	const struct alignment *alignment = search->alignment;
	size_t name_count = alignment->names.count, path_count = alignment->paths.count;
	AUTO_FREE size_t *seen = must_zalloc(name_count, sizeof(size_t));
	/* Counted two places on, so that filling the lists leaves each start in its own place. */
	size_t *first = search->first_use = must_zalloc(name_count + 2, sizeof(size_t));

	for (size_t i = 0; i < path_count; i++) {
		const struct aligned_path *path = &alignment->paths.items[i];

		amount_add(&search->unexplained[suspect_of_own_code(path->shared[0])],
			   &path->amount, 1);
		for_each_distinct_name(at, path, i + 1, seen)
		{
			first[path->shared[at] + 2]++;
			amount_add(&search->unexplained[suspect_with_callees(path->shared[at])],
				   &path->amount, 1);
		}
	}
	for (size_t i = 2; i < name_count + 2; i++)
		first[i] += first[i - 1];
	search->uses = must_zalloc(first[name_count + 1], sizeof(struct path_cursor));
	for (size_t i = 0; i < path_count; i++) {
		const struct aligned_path *path = &alignment->paths.items[i];

		for_each_distinct_name(at, path, path_count + i + 1, seen)
			search->uses[first[path->shared[at] + 1]++] =
			(struct path_cursor){ (uint32_t)i, at };
	}
}

void search_gather(const struct change_search *search, suspect_id suspect, struct path_set *set)
{
	set->name = suspect_name(suspect);
	set->members.count = 0;
	set->amount = (struct amount){ 0 };
	for (size_t i = search->first_use[set->name]; i < search->first_use[set->name + 1]; i++) {
		const struct path_cursor *use = &search->uses[i];

		if (search->is_explained[use->path] || (suspect_is_own_code(suspect) && use->at))
			continue;
		vector_push(&set->members, *use);
		amount_add(&set->amount, &search_path(search, use)->amount, 1);
	}
}

void search_add_explained(const struct change_search *search, suspect_id suspect,
			  struct path_set *set)
{
	for (size_t i = search->first_use[set->name]; i < search->first_use[set->name + 1]; i++) {
		const struct path_cursor *use = &search->uses[i];

		if (search->is_explained[use->path] && !(suspect_is_own_code(suspect) && use->at))
			vector_push(&set->members, *use);
	}
}

/*
 * A weighted Bonferroni correction: the suspects share the false alarms out by their weight, half
 * for own code and half for that with callees. Heavy functions so stay testable among thousands.
 */
static void share_out_false_alarms(struct explainer *explainer)
{
	const struct amount *amounts = explainer->search.unexplained;
	size_t count = explainer->search.alignment->names.count * 2;
	double sums[2] = { 0 };

	for (suspect_id suspect = 0; suspect < count; suspect++)
		sums[suspect_is_own_code(suspect)] += amount_of_both(&amounts[suspect]);
	for (suspect_id suspect = 0; suspect < count; suspect++) {
		if (amount_of_both(&amounts[suspect]) > 0)
			explainer->allowed_chances[suspect] = FALSE_ALARMS / 2 *
							      amount_of_both(&amounts[suspect]) /
							      sums[suspect_is_own_code(suspect)];
	}
}

/* In shares, what is left has shrunk only to make room for the findings so far. That is undone. */
static double score_of_share(const struct explainer *explainer, struct amount amount)
{
	struct grain grain = explainer->search.alignment->grain;
	double change = amount_change(&amount), scale = exp(amount_growth(&explainer->rest, grain));

	amount.mean[SIDE_OLD] *= scale;
	amount.variance[SIDE_OLD] *= scale * scale;
	grain.of[SIDE_OLD] *= scale;
	return amount_change(&amount) * change > 0 ? sampling_score(&amount, grain) : 0;
}

static int compare_leads(const void *a, const void *b)
{
	const struct lead *x = a, *y = b;

	return COMPARE(y->score, x->score) ?: COMPARE(x->suspect, y->suspect);
}

static void list_leads(struct explainer *explainer)
{
	const struct alignment *alignment = explainer->search.alignment;
	bool is_relative = alignment->options.is_relative;

	explainer->leads.count = 0;
	for (suspect_id suspect = 0; suspect < alignment->names.count * 2; suspect++) {
		const struct amount *amount = &explainer->search.unexplained[suspect];
		double score;

		if (fabs(amount_change(amount)) < explainer->search.least_change)
			continue;
		score = is_relative ? score_of_share(explainer, *amount)
				    : sampling_score(amount, alignment->grain);
		if (chance_of_score(score) >= explainer->allowed_chances[suspect])
			continue;
		if (is_relative && amount_change(amount) > 0)
			score *= PREFERENCE_FOR_GROWTH;
		vector_push(&explainer->leads, (struct lead){ suspect, score });
	}
	vector_sort(&explainer->leads, compare_leads);
}

/*
 * Tests the logarithms of the runs' weights, since a busy machine stretches a run by some factor.
 * With wholes, it tests each run's share of its whole instead.
 */
static struct spread_test test_runs(const struct alignment *alignment, const double *weights,
				    const double *wholes)
{
	AUTO_FREE double *values = must_zalloc(alignment_run_count(alignment), sizeof(double));
	/* One sample's weight, so that a run without any has a logarithm. */
	double least = MAX(alignment->grain.of[SIDE_OLD] * (double)alignment->run_counts[SIDE_OLD],
			   alignment->grain.of[SIDE_NEW] * (double)alignment->run_counts[SIDE_NEW]);

	for (size_t run = 0; run < alignment_run_count(alignment); run++)
		values[run] = log(weights[run] + least) -
			      (wholes ? log(fmax(wholes[run], 0) + least) : 0);
	return spread_test_make(values, alignment->run_counts);
}

/*
 * On a noisy machine all functions of a run are slow together, which their shares do not show. So a
 * change may stand out from the runs' spread in either way, and each gets half of its chance.
 */
static bool stands_out_from_runs(struct explainer *explainer, suspect_id suspect)
{
	const struct alignment *alignment = explainer->search.alignment;
	AUTO_FREE double *weights = must_zalloc(alignment_run_count(alignment), sizeof(double));
	double allowed = explainer->allowed_chances[suspect] / 2;
	struct spread_test own, share;

	search_gather(&explainer->search, suspect, &explainer->set);
	vector_for_each(member, &explainer->set.members) {
		const struct aligned_path *path = search_path(&explainer->search, member);

		for (uint32_t i = 0; i < path->run_count; i++)
			weights[path->runs[i].run] += path->runs[i].weight;
	}
	own = test_runs(alignment, weights, NULL);
	share = test_runs(alignment, weights, explainer->rest_by_run);
	if (spread_test_chance(own) < allowed)
		return true;
	return spread_test_chance(share) < allowed && spread_test_chance(own) < SUPPORTING_CHANCE &&
	       share.difference * own.difference > 0;
}

/* The clearest lead that is beyond both kinds of noise; NULL if there is none. */
static const struct lead *choose_lead(struct explainer *explainer)
{
	list_leads(explainer);
	vector_for_each(lead, &explainer->leads) {
		if (stands_out_from_runs(explainer, lead->suspect))
			return lead;
		explainer->allowed_chances[lead->suspect] = 0;
	}
	return NULL;
}

/* A function that changed one way in several of its callees is one finding. Gives 1 + its index. */
static uint32_t find_finding(struct explanation *explanation, struct finding wanted, double change)
{
	for (uint32_t i = 0; i < explanation->findings.count; i++) {
		struct finding *finding = &explanation->findings.items[i];

		if (finding->function != wanted.function ||
		    amount_change(&finding->amount) * change <= 0)
			continue;
		if (finding->reached != wanted.reached)
			finding->reached = NULL;
		return i + 1;
	}
	vector_push(&explanation->findings, wanted);
	return (uint32_t)explanation->findings.count;
}

static void explain_path(struct explainer *explainer, uint32_t index, uint32_t owner, size_t *seen)
{
	struct change_search *search = &explainer->search;
	const struct aligned_path *path = &search->alignment->paths.items[index];

	search->is_explained[index] = true;
	explainer->owners[index] = owner;
	if (owner)
		amount_add(&explainer->explanation->findings.items[owner - 1].amount, &path->amount,
			   1);
	amount_add(&explainer->rest, &path->amount, -1);
	for (uint32_t i = 0; i < path->run_count; i++)
		explainer->rest_by_run[path->runs[i].run] -= path->runs[i].weight;
	amount_add(&search->unexplained[suspect_of_own_code(path->shared[0])], &path->amount, -1);
	for_each_distinct_name(at, path, (size_t)index + 1, seen) amount_add(
		&search->unexplained[suspect_with_callees(path->shared[at])], &path->amount, -1);
}

static void follow_lead(struct explainer *explainer, suspect_id lead)
{
	const struct alignment *alignment = explainer->search.alignment;
	struct path_set *set = &explainer->set;
	struct traced_change traced = search_trace_origin(&explainer->search, lead, set);
	const struct matched_name *one_sided =
		traced.is_void ? NULL : search_one_sided_cause(&explainer->search, set);
	struct finding finding = { .function = one_sided ?: alignment->names.items[set->name],
				   .reached = traced.reached };
	uint32_t owner = traced.is_void ? 0
					: find_finding(explainer->explanation, finding,
						       amount_change(&set->amount));
	AUTO_FREE size_t *seen = must_zalloc(alignment->names.count, sizeof(size_t));

	vector_for_each(member, &set->members) {
		if (!one_sided || path_find_recorded(search_path(&explainer->search, member),
						     one_sided->id) != NOT_IN_PATH)
			explain_path(explainer, member->path, owner, seen);
	}
}

static struct total_change test_total(const struct alignment *alignment)
{
	const struct amount *total = &alignment->total;
	struct spread_test test = test_runs(alignment, alignment->run_totals, NULL);
	double margin = MAX(spread_test_margin(test, FALSE_ALARMS),
			    SCORE_OF_FALSE_ALARMS * amount_growth_noise(total, alignment->grain));

	return (struct total_change){
		.amount = *total,
		.noise = total->mean[SIDE_OLD] * margin,
		.is_beyond_noise =
			spread_test_chance(test) < FALSE_ALARMS &&
			chance_of_score(sampling_score(total, alignment->grain)) < FALSE_ALARMS,
	};
}

static int compare_findings(const void *a, const void *b)
{
	const struct finding *x = a, *y = b;

	return COMPARE(amount_change(&y->amount), amount_change(&x->amount))
		       ?: COMPARE(x->function->id, y->function->id);
}

static void start_explainer(struct explainer *explainer, const struct alignment *alignment,
			    struct explanation *out)
{
	size_t suspects = alignment->names.count * 2, runs = alignment_run_count(alignment);

	*explainer = (struct explainer){
		.search = { .alignment = alignment,
			    .least_change = LEAST_SHARE * MAX(alignment->total.mean[SIDE_OLD],
							      alignment->total.mean[SIDE_NEW]),
			    .is_explained = must_zalloc(alignment->paths.count, sizeof(bool)),
			    .unexplained = must_zalloc(suspects, sizeof(struct amount)) },
		.explanation = out,
		.owners = must_zalloc(alignment->paths.count, sizeof(uint32_t)),
		.rest = alignment->total,
		.rest_by_run = must_zalloc(runs, sizeof(double)),
		.allowed_chances = must_zalloc(suspects, sizeof(double)),
	};
	memcpy(explainer->rest_by_run, alignment->run_totals, runs * sizeof(double));
	index_paths(&explainer->search);
	share_out_false_alarms(explainer);
}

static void free_explainer(struct explainer *explainer)
{
	free(explainer->search.is_explained);
	free(explainer->search.unexplained);
	free(explainer->search.first_use);
	free(explainer->search.uses);
	free(explainer->owners);
	free(explainer->rest_by_run);
	free(explainer->allowed_chances);
	vector_free(&explainer->leads);
	vector_free(&explainer->set.members);
}

void explanation_make(const struct alignment *alignment, struct explanation *out)
{
	struct explainer explainer;
	const struct lead *lead;

	*out = (struct explanation){ .alignment = alignment, .total = test_total(alignment) };
	start_explainer(&explainer, alignment, out);
	for (int round = 0; round < MOST_ROUNDS && (lead = choose_lead(&explainer)); round++)
		follow_lead(&explainer, lead->suspect);
	explanation_describe(out, explainer.owners);
	explanation_drop_moves(out);
	vector_sort(&out->findings, compare_findings);
	free_explainer(&explainer);
}

void explanation_free(struct explanation *explanation)
{
	vector_for_each(finding, &explanation->findings)
		vector_free(&finding->path);
	vector_free(&explanation->findings);
}

bool explanation_exceeds(const struct explanation *explanation, double percent)
{
	const struct amount *total = &explanation->total.amount;

	return explanation->total.is_beyond_noise &&
	       amount_change(total) * 100 > percent * total->mean[SIDE_OLD];
}
