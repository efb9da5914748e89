#pragma once

/*
 * The name with * for each number that ends a word or follows a separator: "pool-1-thread-12" is
 * "pool-*-thread-*", and "sha256sum" stays. The caller frees the result.
 */
char *thread_name_without_numbers(const char *name);
