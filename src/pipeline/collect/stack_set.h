/*
 * The distinct stacks of a session, which all workers look up and add to at once. That keeps the
 * comparing of stacks out of the collector's serial step, which only numbers them.
 *
 * The rows are a profile's own, but unfinished: one starts with the id UNNUMBERED_STACK, and holds
 * frame ids in place of locations. The set never reads an id, so the collector may write it.
 */
#pragma once

#include "profile/intern.h"

#define UNNUMBERED_STACK UINT32_MAX

struct stack_set;

struct stack_set *stack_set_new(void);
/* The rows stay, and belong to this arena from then on. */
void stack_set_free(struct stack_set *set, struct arena *heir);

/* A lookup misses the cache twice. Calling these first, over many stacks, overlaps the misses. */
void stack_set_prefetch_slot(struct stack_set *set, uint64_t hash);
void stack_set_prefetch_stack(struct stack_set *set, uint64_t hash);

/* Equal keys must have equal hashes. */
struct stack *stack_set_intern(struct stack_set *set, uint64_t hash, const struct stack_key *key);
