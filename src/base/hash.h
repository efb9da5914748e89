#pragma once

#include <stddef.h>
#include <stdint.h>

uint64_t hash_bytes(const void *data, size_t size);
uint64_t hash_string(const char *text);

/* One to one: distinct numbers have distinct hashes. */
static inline uint64_t hash_number(uint64_t number)
{
	number *= 0x9e3779b97f4a7c15;
	return number ^ (number >> 32);
}

static inline uint64_t hash_combine(uint64_t hash, uint64_t number)
{
	return hash_number(hash_number(hash) + number);
}
