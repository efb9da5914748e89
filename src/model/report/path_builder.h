/* For path_table_build(): turns stacks into paths, and adds their sites and code tuples. */
#pragma once

#include "model/report/path_table.h"

struct path_builder;

/* The caller owns the result, which borrows paths. */
/* stack_count is about how many will be added. */
struct path_builder *path_builder_new(struct path_table *paths, size_t stack_count);
uint32_t path_builder_leaf_tuple(struct path_builder *builder, uint32_t location);
/* Prefetches for path_builder_add(), and gives the hash that it takes. */
uint64_t path_builder_prepare(struct path_builder *builder, const struct stack *stack);
/* Where the stack's path will start. */
uint32_t path_builder_add(struct path_builder *builder, const struct stack *stack, uint64_t hash);
/* Writes the paths into the table, and frees the builder. */
void path_builder_finish(struct path_builder *builder);
