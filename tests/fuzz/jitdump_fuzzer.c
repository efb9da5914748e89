/* The input is a jit-PID.dump, and also a recording's saved BPF programs. */
#include "locate/bpf_code.h"
#include "locate/jit/jitdump.h"
#include "symbols.h"

static void question(const struct jitdump *dump, uint64_t address)
{
	struct source_chain chain;

	touch_bytes(jitdump_code(dump, address));
	jitdump_source_chain(dump, address, &chain);
	if (chain.count)
		touch_string(chain.frames[0].file);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct recording_info recording = { .features[FEATURE_BPF_PROGRAMS] = { data, size } };
	struct symtab tab = { 0 };
	struct jitdump dump;
	struct error err;

	touch_bytes(bpf_recorded_code(&recording, 1));
	if (!jitdump_parse("input", (struct bytes){ data, size }, &dump, &err))
		return 0;
	jitdump_add_symbols(&dump, &tab);
	symtab_seal(&tab);
	check_symbols(&tab);
	vector_for_each(load, &dump.loads) {
		question(&dump, load->address);
		question(&dump, load->address + load->size - 1);
	}
	symtab_free(&tab);
	jitdump_free(&dump);
	return 0;
}
