/* Finding functions' bytes, and handing them to objdump in batches. */
#include "base/parallel.h"
#include "locate/binary_set.h"
#include "model/listing/listing.h"

#define MAX_FUNCTION_SIZE ((uint64_t)16 << 20)
/* Starting objdump costs as much as disassembling a few kilobytes. */
#define BATCH_BYTES ((size_t)32 << 10)
#define BATCH_FUNCTIONS 128

/* The functions of one binary that one objdump is given. */
struct code_batch {
	struct listing_request *requests[BATCH_FUNCTIONS];
	struct code_piece pieces[BATCH_FUNCTIONS];
	size_t count, size;
};

struct listing_builder {
	struct annotator *annotator;
	VECTOR(struct code_batch *) batches;
	struct table open_batches; /* By binary. */
};

static void find_attributes(const struct elf_file *elf, struct code_target *target)
{
	static const char *const names[] = { ".ARM.attributes", ".riscv.attributes",
					     ".MIPS.abiflags" };

	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		struct elf_section *section = elf_find_section(elf, names[i]);

		if (section) {
			target->attributes_name = names[i];
			target->attributes_type = section->type;
			target->attributes = elf_section_bytes(elf, section);
		}
	}
}

bool listing_find_target(struct binary *binary, struct code_target *target, struct error *err)
{
	const struct elf_file *elf = binary_image(binary);
	const struct arch *arch = binary->set->arch;

	if (elf) {
		*target = (struct code_target){ .arch = arch_from_elf(elf->machine, elf->is_64),
						.machine = elf->machine,
						.flags = elf->flags,
						.is_64 = elf->is_64,
						.big_endian = elf->big_endian };
		find_attributes(elf, target);
		return true;
	}
	if (!arch)
		return error_set(err, ERROR_NO_DATA,
				 "the recording does not say what machine ran %s", binary->name);
	*target = (struct code_target){ .arch = arch,
					.machine = arch->elf_machine,
					.flags = arch->instructions->elf_flags,
					.is_64 = arch->is_64,
					.big_endian = binary->set->recording->big_endian };
	return true;
}

static const char *missing_code_remedy(const struct binary *binary)
{
	if (binary->identity.java_code == EXECUTION_INTERPRETED ||
	    binary->identity.java_code == EXECUTION_JIT)
		return "simpleperf keeps only the names of Java and Kotlin methods";
	switch (binary->identity.kind) {
	case BINARY_KERNEL:
		return "give its vmlinux with -k, or record with `perf record --kcore`";
	case BINARY_MODULE:
		return "put its .ko file under --symfs, or record with `perf record --kcore`";
	case BINARY_BPF:
		return "record with `perf record --kcore`";
	case BINARY_VDSO:
		return "give a copy with --vdso";
	case BINARY_JIT:
		return "have the runtime write a jitdump file, as a perf map holds only names";
	default:
		return "put the binary itself under --symfs or --symdir, as names and debug files hold no code";
	}
}

static bool find_code(struct listing_request *request, struct code_piece *piece)
{
	const struct symbol *symbol = request->symbol;
	struct binary *binary = request->binary;

	*piece = (struct code_piece){
		.address = symbol->start,
		.bytes = bytes_slice(binary_code(binary, symbol->start), 0,
				     symbol->end - symbol->start),
		.is_thumb = symbol->is_thumb,
	};
	if (!piece->bytes.size)
		request->failure = must_format("cannot annotate %s without its code; %s",
					       binary->identity.path, missing_code_remedy(binary));
	else if (piece->bytes.size > MAX_FUNCTION_SIZE)
		request->failure =
			must_format("cannot annotate %s in %s: it is larger than %u MiB",
				    binary_display_name(binary, symbol->name),
				    binary->identity.path, (unsigned)(MAX_FUNCTION_SIZE >> 20));
	return !request->failure;
}

static void add_request(struct listing_builder *builder, struct listing_request *request)
{
	uintptr_t key = (uintptr_t)request->binary;
	struct code_batch *batch = table_get(&builder->open_batches, key);
	struct code_piece piece;

	request->listing = NULL;
	request->failure = NULL;
	if (!find_code(request, &piece))
		return;
	landmarks_set_mappings(annotator_landmarks(builder->annotator, request->binary),
			       request->binary, &piece);
	if (!batch) {
		batch = NEW(struct code_batch);
		vector_push(&builder->batches, batch);
		table_put(&builder->open_batches, key, batch);
	}
	batch->requests[batch->count] = request;
	batch->pieces[batch->count++] = piece;
	batch->size += piece.bytes.size;
	if (batch->count == BATCH_FUNCTIONS || batch->size >= BATCH_BYTES)
		table_remove(&builder->open_batches, hash_number(key), batch);
}

static void make_listing(struct annotator *annotator, struct listing_request *request,
			 const struct arch *arch, const struct code_piece *piece,
			 const struct objdump_line *lines, size_t count)
{
	const char *name = binary_display_name(request->binary, request->symbol->name);
	struct listing *listing;

	if (!count) {
		request->failure = must_format("objdump finds no instructions in %s of %s", name,
					       request->binary->identity.path);
		return;
	}
	listing = request->listing = NEW(struct listing);
	listing->annotator = annotator;
	listing->binary = request->binary;
	listing->symbol = request->symbol;
	listing->name = name;
	listing_add_instructions(listing, arch, piece, lines, count);
	listing_add_costs(listing);
	listing_add_flows(listing);
	listing_add_rows(listing);
}

static void build_batch(void *context, size_t index, unsigned worker __attribute__((unused)))
{
	struct listing_builder *builder = context;
	struct code_batch *batch = builder->batches.items[index];
	struct disassembly code = { 0 };
	struct code_target target;
	struct error err;
	bool ok = listing_find_target(batch->requests[0]->binary, &target, &err) &&
		  objdump_run(builder->annotator->objdump, &target, batch->pieces, batch->count,
			      &code, &err);

	if (!ok)
		notes_keep_exhaustion(builder->annotator->options.notes, &err);
	for (size_t i = 0, first = 0, end = 0; i < batch->count; i++, first = end) {
		while (end < code.lines.count && code.lines.items[end].piece == i)
			end++;
		if (ok)
			make_listing(builder->annotator, batch->requests[i], target.arch,
				     &batch->pieces[i], &code.lines.items[first], end - first);
		else
			batch->requests[i]->failure = must_strdup(err.message);
	}
	disassembly_free(&code);
	free(batch);
}

void listing_build_many(struct annotator *annotator, struct listing_request *requests, size_t count)
{
	struct listing_builder builder = { .annotator = annotator };

	for (size_t i = 0; i < count; i++)
		add_request(&builder, &requests[i]);
	parallel_for(annotator->options.threads, builder.batches.count, build_batch, &builder);
	vector_free(&builder.batches);
	table_free(&builder.open_batches);
}

bool listing_build(struct annotator *annotator, struct binary *binary, const struct symbol *symbol,
		   struct listing **out, struct error *err)
{
	struct listing_request request = { .binary = binary, .symbol = symbol };
	bool ok;

	listing_build_many(annotator, &request, 1);
	*out = request.listing;
	ok = request.listing || error_set(err, ERROR_NO_DATA, "%s", request.failure);
	free(request.failure);
	return ok;
}
