#include "binary/kernel.h"

#include "binary/cache.h"
#include "binary/host.h"
#include "binary/kallsyms.h"

struct kernel {
	struct binary_set *set;
	struct binary *binary;
	char *anchor_symbol;
	uint64_t anchor_address;
	struct build_id build_id;

	struct once reading;
	struct kallsyms kallsyms;
	bool has_kallsyms;
	uint64_t slide; /* Run-time address minus the address in kallsyms. */
	struct error problem;
};

struct kernel *kernel_new(struct binary_set *set)
{
	struct kernel *kernel = NEW(struct kernel);

	kernel->set = set;
	return kernel;
}

void kernel_free(struct kernel *kernel)
{
	kallsyms_free(&kernel->kallsyms);
	free(kernel->anchor_symbol);
	free(kernel);
}

void kernel_set_anchor(struct kernel *kernel, const char *symbol, uint64_t address,
		       const struct build_id *id)
{
	if (kernel->binary || kernel->anchor_symbol)
		return;
	kernel->anchor_symbol = must_strdup(symbol);
	kernel->anchor_address = address;
	kernel->build_id = *id;
}

struct binary *kernel_binary(struct kernel *kernel)
{
	if (!kernel->binary) {
		kernel->binary = binary_set_get(kernel->set, (struct binary_identity){
								     .kind = BINARY_KERNEL,
								     .path = KERNEL_PATH,
								     .build_id = kernel->build_id,
							     });
		kernel->build_id = kernel->binary->identity.build_id;
	}
	return kernel->binary;
}

static bool parse_kallsyms(struct kernel *kernel, const char *name)
{
	uint64_t anchor = 0;

	if (!kallsyms_parse(&kernel->kallsyms, name, &kernel->problem)) {
		kallsyms_free(&kernel->kallsyms);
		return false;
	}
	if (kernel->anchor_address)
		anchor = kallsyms_address(&kernel->kallsyms, kernel->anchor_symbol);
	kernel->slide = anchor ? kernel->anchor_address - anchor : 0;
	return true;
}

/* It takes path, which may be NULL. */
static bool try_kallsyms(struct kernel *kernel, char *path)
{
	AUTO_FREE char *owned = path;

	return owned && text_file_read(owned, &kernel->kallsyms.text, &kernel->problem) &&
	       parse_kallsyms(kernel, owned);
}

static bool try_embedded_kallsyms(struct kernel *kernel)
{
	const struct recording_info *recording = kernel->set->recording;
	struct bytes text = recording->embedded_kallsyms;

	if (recording->kcore_directory)
		return try_kallsyms(kernel, must_format("%s/kallsyms", recording->kcore_directory));
	if (text.size)
		text.size = strnlen((const char *)text.data, text.size);
	return text.size &&
	       text_file_copy(recording->path, text, &kernel->kallsyms.text, &kernel->problem) &&
	       parse_kallsyms(kernel, recording->path);
}

static bool try_host_kallsyms(struct kernel *kernel)
{
	struct build_id running = host_kernel_build_id();
	bool is_same_kernel = kernel->build_id.size ? build_id_equals(&kernel->build_id, &running)
						    : host_made_recording(kernel->set->recording);

	if (!is_same_kernel || !try_kallsyms(kernel, must_strdup("/proc/kallsyms")))
		return false;
	if (kernel->anchor_address && !kernel->slide)
		return true;
	kallsyms_free(&kernel->kallsyms);
	return error_set(&kernel->problem, kernel->anchor_address
						   ? "/proc/kallsyms is of another boot"
						   : "the recording hides the kernel's address");
}

static bool find_kallsyms(struct kernel *kernel)
{
	const struct lookup_options *options = &kernel->set->options;

	if (options->kallsyms)
		return try_kallsyms(kernel, must_strdup(options->kallsyms));
	return try_embedded_kallsyms(kernel) ||
	       try_kallsyms(kernel,
			    cache_find(options->cache, &kernel->build_id, CACHED_KALLSYMS)) ||
	       try_host_kallsyms(kernel);
}

/* NULL if kallsyms does not know the binary, or has a module where another boot put it. */
static const struct symtab *listed_symbols(struct kernel *kernel, const struct binary *binary)
{
	const struct kallsyms_module *module;

	if (once_begin(&kernel->reading)) {
		kernel->has_kallsyms = find_kallsyms(kernel);
		once_end(&kernel->reading);
	}
	if (!kernel->has_kallsyms)
		return NULL;
	if (binary->identity.kind == BINARY_KERNEL)
		return &kernel->kallsyms.core;
	module = kallsyms_module(&kernel->kallsyms, binary->name);
	return module && !kernel->slide ? &module->symbols : NULL;
}

void kernel_locate(struct kernel *kernel, struct binary *binary)
{
	if (listed_symbols(kernel, binary))
		return;
	binary->status = BINARY_MISSING;
	if (!kernel->has_kallsyms && kernel->problem.message[0])
		binary->problem = must_strdup(kernel->problem.message);
}

void kernel_add_symbols(struct kernel *kernel, struct binary *binary)
{
	const struct binary_identity *identity = &binary->identity;
	const struct symtab *listed;

	if (identity->kind == BINARY_BPF) {
		vector_push(&binary->symbols.symbols,
			    (struct symbol){ .start = identity->load_address,
					     .end = identity->load_address + identity->size,
					     .name = identity->path });
		return;
	}
	listed = listed_symbols(kernel, binary);
	if (!listed)
		return;
	vector_reserve(&binary->symbols.symbols, listed->symbols.count);
	vector_for_each(symbol, &listed->symbols) {
		struct symbol moved = *symbol;

		moved.start += kernel->slide;
		moved.end += kernel->slide;
		/* Of aliases, perf shows the last that kallsyms lists. */
		if (symbol + 1 == listed->symbols.items + listed->symbols.count ||
		    symbol[1].start != symbol->start)
			vector_push(&binary->symbols.symbols, moved);
	}
}
