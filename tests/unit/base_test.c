#include <inttypes.h>
#include <stdio.h>

#include "base/buffer.h"
#include "base/coarse_index.h"
#include "base/cursor.h"
#include "base/sort.h"
#include "base/strings.h"
#include "base/text_file.h"
#include "unit.h"

#define BYTES(literal) ((struct bytes){ (const uint8_t *)(literal), sizeof(literal) - 1 })

TEST(cursor_reads_both_byte_orders_and_remembers_an_overrun)
{
	struct cursor big = cursor_over(BYTES("\1\2\3\4\5"), needs_swap(true));
	struct cursor little = cursor_over(BYTES("\1\2\3\4\5"), needs_swap(false));

	assert_int_equal(cursor_u32(&big), 0x01020304);
	assert_int_equal(cursor_u32(&little), 0x04030201);
	assert_false(big.overrun);
	assert_int_equal(cursor_u16(&big), 0);
	assert_int_equal(cursor_u8(&big), 0);
	assert_true(big.overrun);
	assert_string_equal(cursor_string(&little), "");
	assert_true(little.overrun);
}

TEST(cursor_reads_leb128)
{
	struct cursor c = cursor_over(BYTES("\xb9\x64\xff\x7e\x80"), false);

	assert_int_equal(cursor_uleb(&c), 12857);
	assert_int_equal(cursor_sleb(&c), -129);
	cursor_uleb(&c);
	assert_true(c.overrun);
}

TEST(numbers_are_formatted_as_printf_does)
{
	uint64_t seed = 1;

	for (int i = 0; i < 10000; i++) {
		AUTO_BUFFER struct buffer text = { 0 };
		uint64_t shift = random_next(&seed) % 64, number = random_next(&seed) >> shift;
		int width = (int)(random_next(&seed) % 24);
		char expected[128];

		snprintf(expected, sizeof(expected), "%0*" PRIu64 "%*" PRId64 "%*" PRIx64, width,
			 number, width, (int64_t)-number, width, number);
		buffer_add_unsigned(&text, number, (unsigned)width, '0');
		buffer_add_signed(&text, (int64_t)-number, (unsigned)width);
		buffer_add_hex(&text, number, (unsigned)width);
		assert_string_equal(buffer_string(&text), expected);
	}
}

TEST(numbers_around_powers_of_ten_are_padded_with_blanks)
{
	for (uint64_t power = 1, step = 0; step < 20; power *= 10, step++) {
		for (int width = 0; width < 24; width++) {
			AUTO_BUFFER struct buffer text = { 0 };
			AUTO_FREE char *expected = must_format("%*" PRIu64 "%*" PRIu64, width,
							       power - 1, width, power);

			buffer_add_unsigned(&text, power - 1, (unsigned)width, ' ');
			buffer_add_unsigned(&text, power, (unsigned)width, ' ');
			assert_string_equal(buffer_string(&text), expected);
		}
	}
}

static uint64_t key_in_array(const void *keys, size_t position)
{
	return ((const uint64_t *)keys)[position];
}

TEST(coarse_index_keeps_the_answer_in_its_range)
{
	enum {
		COUNT = 3000
	};
	uint64_t seed = 1, keys[COUNT];

	for (unsigned shift = 0; shift < 64; shift++) {
		struct coarse_index sorted, damaged;
		size_t searched = 0;

		for (size_t i = 0; i < COUNT; i++)
			keys[i] = i % 100 ? random_next(&seed) >> shift : random_next(&seed);
		damaged = coarse_index_build(keys, COUNT, key_in_array);
		sort_by_leading_u64(keys, COUNT, sizeof(*keys));
		sorted = coarse_index_build(keys, COUNT, key_in_array);
		for (size_t i = 0; i < COUNT; i++) {
			uint64_t key = keys[i] + i % 3 - 1;
			struct item_range near = coarse_index_narrow(&sorted, COUNT, key);

			assert_in_range(count_at_or_below(keys, COUNT, sizeof(*keys), key),
					near.first, near.first + near.count);
			searched += near.count;
			near = coarse_index_narrow(&damaged, COUNT, key);
			assert_true(near.first <= COUNT && near.count <= COUNT - near.first);
		}
		assert_true(shift > 50 || searched < (size_t)COUNT * COUNT / 50);
		coarse_index_free(&sorted);
		coarse_index_free(&damaged);
	}
}

TEST(names_cannot_carry_control_codes)
{
	AUTO_BUFFER struct buffer text = { 0 };

	buffer_add_name(&text, "a\033[2J\n\xc2\x9b\xff \xc3\xa9\xe6\x97\xa5\xe6\x97");
	assert_string_equal(buffer_string(&text),
			    "a\\x1b[2J\\x0a\\xc2\\x9b\\xff \xc3\xa9\xe6\x97\xa5\\xe6\\x97");
}

TEST(table_agrees_with_an_array)
{
	bool present[500] = { false };
	struct table table = { 0 };
	uint64_t seed = 2;

	for (int i = 0; i < 50000; i++) {
		uint64_t key = random_next(&seed) % ARRAY_SIZE(present);

		assert_ptr_equal(table_get(&table, key), present[key] ? &present[key] : NULL);
		if (present[key])
			table_remove(&table, hash_number(key), &present[key]);
		else
			table_put(&table, key, &present[key]);
		present[key] = !present[key];
	}
	table_free(&table);
}

TEST(text_lines_end_as_any_editor_ends_them)
{
	struct text_file file;
	struct error err;

	assert_true(text_file_copy("list", BYTES("\xef\xbb\xbfone\r\ntwo\r\rlast"), &file, &err));
	assert_string_equal(text_file_line(&file), "one");
	assert_string_equal(text_file_line(&file), "two");
	assert_string_equal(text_file_line(&file), "");
	assert_string_equal(text_file_line(&file), "last");
	assert_null(text_file_line(&file));
	text_file_free(&file);

	assert_true(text_file_copy_source("code", BYTES("stray\0nul\r\n"), &file, &err));
	assert_string_equal(text_file_line(&file), "stray nul");
	text_file_free(&file);

	assert_false(text_file_copy("list", BYTES("\xff\xfeo\0n\0"), &file, &err));
	assert_non_null(strstr(err.message, "UTF-16"));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(cursor_reads_both_byte_orders_and_remembers_an_overrun),
		cmocka_unit_test(cursor_reads_leb128),
		cmocka_unit_test(numbers_are_formatted_as_printf_does),
		cmocka_unit_test(numbers_around_powers_of_ten_are_padded_with_blanks),
		cmocka_unit_test(coarse_index_keeps_the_answer_in_its_range),
		cmocka_unit_test(names_cannot_carry_control_codes),
		cmocka_unit_test(table_agrees_with_an_array),
		cmocka_unit_test(text_lines_end_as_any_editor_ends_them),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
