/* For traces_build(): turns stacks into paths, adding the sites and places that those have. */
#pragma once

#include "model/report/traces.h"

struct path_builder;

/* The caller owns the result, which borrows traces. */
struct path_builder *path_builder_new(struct traces *traces);
uint32_t path_builder_leaf_place(struct path_builder *builder, uint32_t location);
/* Prefetches for path_builder_add(), and gives the hash that it takes. */
uint64_t path_builder_prepare(struct path_builder *builder, const struct stack *stack);
/* Where the stack's path will start. */
uint32_t path_builder_add(struct path_builder *builder, const struct stack *stack, uint64_t hash);
/* Writes the paths into the traces, and frees the builder. */
void path_builder_finish(struct path_builder *builder);
