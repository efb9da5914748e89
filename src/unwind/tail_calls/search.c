/*
 * Functions and their jumps are the nodes of a graph that leads from the call to the callee. What
 * is unknown may lead anywhere, so it gets an edge straight to the callee. The nodes on all paths
 * are then certain.
 */
#include "unwind/tail_calls/search.h"

#include "image/definitions.h"
#include "image/folding.h"
#include "unwind/tail_calls/shared_path.h"
#include "unwind/unfolding.h"

#define MAX_NODES 1024 /* The functions that are met after so many count as unknown. */

struct cached_exits {
	struct code_function function;
	struct once reading;
	struct function_exits exits;
};

struct search_node {
	struct code_function function;
	const struct function_exits *exits; /* Of a function, once it has been opened. */
	uint64_t jump_end;		    /* 0 unless it is a jump of the function. */
};

struct chain_search {
	const struct tail_call_question *question;
	struct exit_cache *cache;
	const struct call_sites
		*cold_callee; /* Stands for the function whose cold part is running. */
	VECTOR(struct search_node) nodes;
	struct path_graph graph;
	bool has_known_path, depends_on_process;
};

static bool is_same_function(const void *item, const void *key)
{
	const struct code_function *a = item, *b = key;

	return a->binary == b->binary && a->symbol->start == b->symbol->start;
}

static const struct function_exits *exits_of(struct exit_cache *cache,
					     struct code_function function)
{
	uint64_t hash = hash_combine(function.symbol->start, (uintptr_t)function.binary);
	struct cached_exits *cached;

	pthread_mutex_lock(&cache->lock);
	cached = table_find(&cache->by_function, hash, is_same_function, &function);
	if (!cached) {
		cached = NEW(struct cached_exits);
		cached->function = function;
		table_insert(&cache->by_function, hash, cached);
	}
	pthread_mutex_unlock(&cache->lock);
	if (once_begin(&cached->reading)) {
		cached->exits = function_exits_read(function);
		once_end(&cached->reading);
	}
	return &cached->exits;
}

void exit_cache_free(struct exit_cache *cache)
{
	table_for_each(slot, &cache->by_function) {
		vector_free(&((struct cached_exits *)slot->item)->exits.jumps);
		free(slot->item);
	}
	table_free(&cache->by_function);
}

static void add_edge(struct chain_search *search, uint32_t from, uint32_t to)
{
	vector_push(&search->graph.edges, (struct path_edge){ from, to });
}

static uint32_t add_node(struct chain_search *search, struct search_node node)
{
	vector_push(&search->nodes, node);
	return search->graph.node_count++;
}

static void lead_to_callee(struct chain_search *search, uint32_t from)
{
	add_edge(search, from, PATH_TARGET);
	search->has_known_path = true;
}

static bool is_callee(const struct chain_search *search, struct code_function function)
{
	return is_same_function(&function, &search->question->callee) ||
	       (search->cold_callee && function.binary == search->question->callee.binary &&
		binary_call_sites(function.binary, function.symbol->start) == search->cold_callee);
}

static void lead_to_function(struct chain_search *search, uint32_t from,
			     struct code_function function)
{
	uint32_t node = PATH_TARGET + 1;

	if (function.symbol && is_callee(search, function)) {
		lead_to_callee(search, from);
		return;
	}
	if (!function.symbol || search->nodes.count >= MAX_NODES) {
		add_edge(search, from, PATH_TARGET);
		return;
	}
	/* A function comes before its jumps. */
	while (node < search->nodes.count &&
	       !is_same_function(&search->nodes.items[node].function, &function))
		node++;
	if (node == search->nodes.count)
		add_node(search, (struct search_node){ .function = function });
	add_edge(search, from, node);
}

/* The routines that the C library picks for a processor call nothing outside it. */
static bool ifunc_may_lead_to_callee(const struct chain_search *search, const struct binary *binary)
{
	return binary == search->question->callee.binary ||
	       !(string_starts_with(binary->name, "libc.so") ||
		 string_starts_with(binary->name, "libm.so"));
}

/* Gives how many the file has. */
static size_t lead_to_definitions(struct chain_search *search, uint32_t from, const char *name,
				  struct binary *binary, struct image *image, uint32_t section_type)
{
	size_t count = 0;
	const struct definition *all =
		image ? definitions_find(definitions_of(image, section_type), name, &count) : NULL;

	for (size_t i = 0; i < count; i++) {
		if (!all[i].is_ifunc)
			lead_to_function(
				search, from,
				(struct code_function){ binary, symtab_find(binary_symbols(binary),
									    all[i].address) });
		else if (ifunc_may_lead_to_callee(search, binary))
			add_edge(search, from, PATH_TARGET);
	}
	return count;
}

/* Which of several libraries the loader has taken a name from is not recorded, so any may be it. */
static size_t lead_to_exports(struct chain_search *search, uint32_t from, const char *name)
{
	const struct space *space = search->question->space;
	size_t count = 0;

	search->depends_on_process = true;
	for (const struct mapping *mapping = space_find_from(space, 0); mapping;
	     mapping = space_find_from(space, mapping->end)) {
		struct binary *binary = mapping->binary;

		if (mapping->is_executable && binary->identity.kind == BINARY_FILE &&
		    !binary->is_generated)
			count += lead_to_definitions(search, from, name, binary,
						     binary_shared_image(binary), SHT_DYNSYM);
	}
	return count;
}

static bool callee_is_exported_as(const struct chain_search *search, const char *name)
{
	struct code_function callee = search->question->callee;
	struct image *image = binary_shared_image(callee.binary);
	size_t count = 0;
	const struct definition *all =
		image ? definitions_find(definitions_of(image, SHT_DYNSYM), name, &count) : NULL;

	while (count && all[count - 1].address != callee.symbol->start)
		count--;
	return count;
}

static void lead_to_name(struct chain_search *search, uint32_t from, struct binary *binary,
			 const struct destination *destination)
{
	const struct symbol *callee = search->question->callee.symbol;
	const char *name = destination->name;
	size_t count;

	/* Any other path from here would have nothing in common with this one. */
	if (symbol_is_stub(callee) ? names_are_of_one_function(name, callee->name)
				   : callee_is_exported_as(search, name)) {
		lead_to_callee(search, from);
		return;
	}
	count = lead_to_exports(search, from, name);
	if (!count || !destination->stub || !symbol_is_stub(destination->stub))
		count += lead_to_definitions(search, from, name, binary,
					     binary_shared_image(binary), SHT_SYMTAB)
				 ?: lead_to_definitions(search, from, name, binary,
							binary_shared_debug_file(binary),
							SHT_SYMTAB);
	if (!count)
		add_edge(search, from, PATH_TARGET);
}

static void lead_to(struct chain_search *search, uint32_t from, struct binary *binary,
		    const struct destination *destination)
{
	if (destination->stub &&
	    is_callee(search, (struct code_function){ binary, destination->stub }))
		lead_to_callee(search, from);
	else if (destination->name)
		lead_to_name(search, from, binary, destination);
	else
		lead_to_function(search, from,
				 (struct code_function){ binary, destination->function });
}

static void open_function(struct chain_search *search, uint32_t node)
{
	struct code_function function = search->nodes.items[node].function;
	const struct function_exits *exits = exits_of(search->cache, function);

	search->nodes.items[node].exits = exits;
	if (!exits->is_complete) {
		add_edge(search, node, PATH_TARGET);
		return;
	}
	vector_for_each(exit, &exits->jumps) {
		uint32_t jump =
			add_node(search, (struct search_node){ function, .jump_end = exit->end });

		add_edge(search, node, jump);
		lead_to(search, jump, function.binary, &exit->destination);
	}
}

static bool may_call_directly(const struct chain_search *search)
{
	vector_for_each(edge, &search->graph.edges) {
		if (edge->from == PATH_SOURCE && edge->to == PATH_TARGET)
			return true;
	}
	return false;
}

static void add_frames(const struct chain_search *search, const struct path_nodes *path,
		       struct frame_table *frames, struct tail_frames *out)
{
	/* A chain by frame pointers also lacks the caller of a function that sets up no frame. */
	bool may_skip =
		search->question->caller->kind == FRAME_CHAIN_CALLER && !search->has_known_path;

	for (size_t i = 0; i < path->all.count; i++) {
		const struct search_node *node = &search->nodes.items[path->all.items[i]];
		const struct search_node *next =
			i + 1 < path->all.count ? &search->nodes.items[path->all.items[i + 1]]
						: node;
		bool has_jump =
			next->jump_end && is_same_function(&next->function, &node->function);
		struct frame *frame;
		uint64_t offset;

		if (node->jump_end)
			continue;
		if (!node->exits->is_described || (may_skip && node->exits->makes_calls) ||
		    !elf_address_to_offset(
			    binary_image(node->function.binary),
			    has_jump ? next->jump_end - 1 : node->function.symbol->start, &offset))
			return;
		frame = frame_table_get(frames, node->function.binary, offset,
					has_jump ? FRAME_TAIL_CALL : FRAME_TAIL_CALLER);
		if (node->function.symbol->is_folded)
			frame = unfold_frame(frames, frame,
					     out->all.count ? *vector_last(&out->all)
							    : search->question->caller);
		vector_push(&out->all, frame);
	}
}

bool tail_call_search(const struct tail_call_question *question, struct exit_cache *cache,
		      struct frame_table *frames, struct tail_frames *out)
{
	struct chain_search search = { question, .cache = cache };
	struct code_function callee = question->callee;
	struct path_nodes path = { 0 };
	struct destination called;

	if (!destination_of_call(question->caller, &called))
		return false;
	if (symbol_is_cold_part(callee.symbol) &&
	    !(search.cold_callee = binary_call_sites(callee.binary, callee.symbol->start)))
		return false;
	add_node(&search, (struct search_node){ 0 });
	add_node(&search, (struct search_node){ 0 });
	lead_to(&search, PATH_SOURCE, question->caller->binary, &called);
	if (!may_call_directly(&search)) {
		for (uint32_t node = PATH_TARGET + 1; node < search.nodes.count; node++) {
			if (!search.nodes.items[node].jump_end)
				open_function(&search, node);
		}
		shared_path_find(&search.graph, &path);
		add_frames(&search, &path, frames, out);
	}
	vector_free(&path.all);
	vector_free(&search.graph.edges);
	vector_free(&search.nodes);
	return search.depends_on_process;
}
