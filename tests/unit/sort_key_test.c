#include "model/report/sort_key.h"

#include "unit.h"

/* A row that an older key's abbreviation hides could never be asked for. */
TEST(every_key_is_found_by_its_name)
{
	for (size_t i = 0; key_at(i); i++) {
		struct key_list list = { 0 };
		struct error err = { 0 };

		assert_true(key_list_parse(&list, key_at(i)->parts ? "fields" : "sort",
					   key_at(i)->name, NULL, &err));
		assert_ptr_equal(list.items[0], key_at(i));
		assert_true(key_is_sum(key_at(i)) != (key_at(i)->read != NULL));
	}
}

TEST(no_abbreviation_of_a_key_goes_to_a_newer_one)
{
	for (size_t i = 0; key_at(i); i++) {
		AUTO_FREE char *word = must_strdup(key_at(i)->name);

		for (size_t length = strlen(word); length && key_at(i)->release; length--) {
			word[length] = '\0';
			assert_in_range(key_find(word)->release, 1, key_at(i)->release);
		}
	}
}

TEST(abbreviations_are_those_of_perf)
{
	static const char *const meanings[][2] = {
		{ "s", "symbol" },
		{ "sa", "sample" },
		{ "p", "pid" },
		{ "par", "parent" },
		{ "c", "comm" },
		{ "t", "tgid" },
		{ "o", "overhead" },
		{ "overhead_", "overhead_sys" },
		{ "SYMBOL_", "symbol_size" },
		{ "m", "mispredict" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(meanings); i++)
		assert_string_equal(key_find(meanings[i][0])->name, meanings[i][1]);
}

static bool make_numbered_key(void *context, const char *word, struct key_list *list)
{
	struct sort_key *keys = context;
	uint64_t number;

	if (!string_to_number(word, &number) || number >= KEY_LIST_CAPACITY)
		return false;
	key_list_add(list, &keys[number]);
	return true;
}

TEST(a_maker_gets_the_words_that_fit_no_row)
{
	struct sort_key made[KEY_LIST_CAPACITY] = { 0 };
	struct key_maker maker = { make_numbered_key, made };
	AUTO_BUFFER struct buffer many = { 0 };
	struct key_list list = { 0 };
	struct error err;

	assert_true(key_list_parse(&list, "sort", "7,sym,7", &maker, &err));
	assert_int_equal(list.count, 2);
	assert_ptr_equal(list.items[0], &made[7]);
	assert_ptr_equal(list.items[1], key_named("symbol"));
	assert_false(key_list_parse(&list, "sort", "seven", &maker, &err));
	for (int i = 0; i < KEY_LIST_CAPACITY; i++)
		buffer_format(&many, "%d,", i);
	assert_false(key_list_parse(&list, "sort", buffer_string(&many), &maker, &err));
	assert_non_null(strstr(err.message, "at most"));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_key_is_found_by_its_name),
		cmocka_unit_test(no_abbreviation_of_a_key_goes_to_a_newer_one),
		cmocka_unit_test(abbreviations_are_those_of_perf),
		cmocka_unit_test(a_maker_gets_the_words_that_fit_no_row),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
