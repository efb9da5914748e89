#include "scripting/callchain.h"

#include <elf.h>

#include "locate/binary_set.h"

/* The addresses of these two bytes are the keys of the functions that copy a level's dicts. */
struct sent_level {
	bool is_sent, has_symbol;
};

struct sent_frame {
	uint64_t address; /* That its dicts hold; another process has its own. */
	size_t level_count;
	struct sent_level levels[];
};

const char *callchain_binary_name(const struct binary *binary)
{
	if (binary == binary->set->unknown)
		return NULL;
	return binary->identity.kind == BINARY_MODULE ? binary->name : binary->identity.path;
}

static void begin_original(struct pickler *pickler)
{
	pickle_object(pickler, "driver.copier");
	pickle_do(pickler, PICKLE_MARK);
	pickle_do(pickler, PICKLE_MARK);
}

static void end_original(struct pickler *pickler, const void *key)
{
	pickle_do(pickler, PICKLE_DICT);
	pickle_do(pickler, PICKLE_TUPLE);
	pickle_do(pickler, PICKLE_CALL);
	pickle_remember(pickler, key);
	pickle_do(pickler, PICKLE_DROP);
}

/* As in perf, an inlined function has the bounds of the real one, and they are places in a file. */
static void send_symbol(struct pickler *pickler, const struct frame *frame,
			const struct frame_name *name, const char *function, const void *key)
{
	const struct symbol *symbol = name->symbol;
	static const uint8_t elf_bindings[] = {
		[SYMBOL_LOCAL] = STB_LOCAL, [SYMBOL_GLOBAL] = STB_GLOBAL, [SYMBOL_WEAK] = STB_WEAK
	};
	uint64_t start = frame->offset - name->symbol_offset;

	begin_original(pickler);
	pickle_unsigned(pickle_key(pickler, "start"), start);
	pickle_unsigned(pickle_key(pickler, "end"),
			start + (symbol ? symbol->end - symbol->start : 0));
	pickle_unsigned(pickle_key(pickler, "binding"),
			symbol ? elf_bindings[symbol->binding] : STB_LOCAL);
	pickle_lasting_name(pickle_key(pickler, "name"), function);
	end_original(pickler, key);
}

static void send_level(struct pickler *pickler, const struct step *step,
		       const struct frame_name *name, const struct source_frame *source,
		       struct sent_level *sent)
{
	const char *binary = callchain_binary_name(step->frame->binary);

	*sent = (struct sent_level){ true, source->function };
	if (sent->has_symbol)
		send_symbol(pickler, step->frame, name, source->function, &sent->has_symbol);
	begin_original(pickler);
	pickle_unsigned(pickle_key(pickler, "ip"), step->address);
	if (sent->has_symbol) {
		pickle_do(pickle_key(pickler, "sym"), PICKLE_NONE);
		pickle_unsigned(pickle_key(pickler, "sym_off"), name->symbol_offset);
	}
	if (sent->has_symbol && source->file) {
		AUTO_FREE char *line =
			must_format("%s:%u", path_base_name(source->file), source->line);

		pickle_name(pickle_key(pickler, "sym_srcline"), line);
	}
	if (binary)
		pickle_lasting_name(pickle_key(pickler, "dso"), binary);
	end_original(pickler, &sent->is_sent);
}

static const struct sent_frame *send_frame(struct callchain_writer *writer, struct pickler *pickler,
					   const struct step *step)
{
	struct sent_frame *sent;
	struct frame_name name;

	frame_name_find(step->frame, writer->detail, &name);
	sent = arena_alloc(&writer->arena,
			   sizeof(*sent) + name.chain.count * sizeof(struct sent_level));
	*sent = (struct sent_frame){ step->address, name.chain.count };
	for (size_t i = 0; i < name.chain.count; i++)
		send_level(pickler, step, &name, &name.chain.frames[i], &sent->levels[i]);
	return sent;
}

static void push_copy(struct pickler *pickler, const void *key)
{
	pickle_recall(pickler, key);
	pickle_do(pickler, PICKLE_EMPTY_TUPLE);
	pickle_do(pickler, PICKLE_CALL);
}

static void push_frame(struct pickler *pickler, const struct sent_frame *sent, uint64_t address)
{
	for (const struct sent_level *level = sent->levels;
	     level < sent->levels + sent->level_count; level++) {
		push_copy(pickler, &level->is_sent);
		if (address != sent->address) {
			pickle_unsigned(pickle_key(pickler, "ip"), address);
			pickle_do(pickler, PICKLE_SET_ITEM);
		}
		if (level->has_symbol) {
			push_copy(pickle_key(pickler, "sym"), &level->has_symbol);
			pickle_do(pickler, PICKLE_SET_ITEM);
		}
	}
}

void callchain_push(struct callchain_writer *writer, struct pickler *pickler,
		    const struct step *steps, size_t depth)
{
	pickle_do(pickler, PICKLE_MARK);
	for (size_t i = 0; i < depth; i++) {
		uint32_t id = steps[i].frame->id;

		while (writer->sent.count <= id)
			vector_push(&writer->sent, NULL);
		if (!writer->sent.items[id])
			writer->sent.items[id] = send_frame(writer, pickler, &steps[i]);
		push_frame(pickler, writer->sent.items[id], steps[i].address);
	}
	pickle_do(pickler, PICKLE_LIST);
}

void callchain_writer_free(struct callchain_writer *writer)
{
	vector_free(&writer->sent);
	arena_free(&writer->arena);
}
