/*
 * A piece of code that a recording names, with that recording's evidence and verdict on which file
 * it is, and the questions that can be asked about it. What the file holds is an image's. Nothing
 * is opened until a question needs it. Any thread may ask, and every answer is valid until
 * binary_set_free().
 *
 * An offset is a place in the mapped file; for the kernel and a JIT map it is the run-time
 * address, and for a module it counts from its start. An address is what the binary's own symbols
 * and debug data use.
 */
#pragma once

#include "arch/arch.h"
#include "base/notes.h"
#include "image/dwarf/debug_info.h"
#include "image/image.h"
#include "image/symtab.h"
#include "locate/packed.h"

struct jitdump;
struct mmap_record;

struct binary {
	struct binary_identity identity;
	const char *name; /* The short name that reports show. */
	size_t index;	  /* In the order of the recording. */
	struct binary_set *set;
	/* At run time: JIT code, or a file that `perf inject --jit` made of it. */
	bool is_generated;
	const struct packed_binary *packed; /* NULL unless a pack answers for it. */
	struct binary_state *state;
};

static inline bool binary_is_kernel(const struct binary *binary)
{
	return binary_kind_is_kernel(binary->identity.kind);
}

static inline enum execution binary_execution(const struct binary *binary)
{
	return binary->is_generated ? EXECUTION_JIT : binary->identity.java_code;
}

enum binary_status binary_status(struct binary *binary);
/* Whether any question has made us look for it. */
bool binary_was_sought(struct binary *binary);
/* Why a file was refused, naming it; NULL if none was. Stored names may still make it FOUND. */
const char *binary_problem(struct binary *binary);
/* Whether the file at its path, and so any build id that was read from that, is another's. */
bool binary_is_ruled_out(struct binary *binary);
/* Evidence, from the thread that replays records. */
void binary_note_mapping(struct binary *binary, const struct mmap_record *mmap);
void binary_note_process_bits(struct binary *binary, unsigned bits);
void binary_note_anonymous_copy(struct binary *binary);
void binary_note_reused_pid(struct binary *binary);
/* After all records: whether only this machine can tell its file from another of its path. */
bool binary_needs_pin(struct binary *binary);
/* After all records: why its file may be the wrong one, to be freed, with a remedy; or NULL. */
char *binary_doubt(struct binary *binary, const char **remedy);
/* Differs between binaries of one path and build id whose addresses may not mean the same. */
uint64_t binary_edition(struct binary *binary);
/* The address of its first loaded segment. 0 if it has no file yet, and for the kernel's code. */
uint64_t binary_base_address(struct binary *binary);
bool binary_is_go(struct binary *binary);
bool binary_is_rust(struct binary *binary);
/* False unless its linker can fold functions. It does not read the symbols. */
bool binary_may_have_folded_code(struct binary *binary);
/* Whether it has source lines only because the options want the kernel's. */
bool binary_has_lines_on_request(struct binary *binary);

/* The verified file with the code, and a separate one with debug data. Either may be NULL. */
const struct elf_file *binary_image(struct binary *binary);
const struct elf_file *binary_debug_file(struct binary *binary);
/* The same two, for tables that are to be shared with other recordings. */
struct image *binary_shared_image(struct binary *binary);
struct image *binary_shared_debug_file(struct binary *binary);
/* Of generated code: its jitdump or NULL, and the bytes of that or of its map file. */
const struct jitdump *binary_jitdump(struct binary *binary);
struct bytes binary_jit_file(struct binary *binary);

/* False if nothing is known about that offset. A missing binary may have a debug file. */
bool binary_address(struct binary *binary, uint64_t offset, uint64_t *address);
/* From an address to the end of what is loaded there; empty if there is no code. */
struct bytes binary_code(struct binary *binary, uint64_t address);
const struct symtab *binary_symbols(struct binary *binary);
/* The function at an address that no symbol covers, if the options ask for those; or NULL. */
const struct symbol *binary_found_function(struct binary *binary, uint64_t address);
/* The symbol that covers an address, or else that. */
const struct symbol *binary_function_at(struct binary *binary, uint64_t address);
/* The variable at an address outside the code, or NULL. */
const struct symbol *binary_find_variable(struct binary *binary, uint64_t address);
/* A symbol's or inlined function's name from this binary, demangled as the options ask. */
const char *binary_display_name(struct binary *binary, const char *mangled);

/* The inline chain at an address; count is 0 without debug data. */
void binary_source_chain(struct binary *binary, uint64_t address, struct source_chain *out);
/* The same with what is asked for. Declarations bring scopes if the options want them. */
void binary_describe(struct binary *binary, uint64_t address, enum chain_detail detail,
		     struct source_chain *out);
/* As debug_info_call_sites(). */
const struct call_sites *binary_call_sites(struct binary *binary, uint64_t address);
/* Does what it can of the work behind those, without waiting for another thread. */
void binary_prepare_lines(struct binary *binary, bool with_tables);
/* The dwz, .dwo and .dwp files that those have used. Neither may run meanwhile. */
void binary_extra_debug_files(const struct binary *binary, debug_extra_file_fn *visit,
			      void *context);

/* Reads symbols, and debug data, ahead of need. It skips what another thread is reading. */
void binary_warm_up(struct binary *binary, bool with_lines, bool with_tables);
bool binary_is_warm(struct binary *binary, bool with_lines);

/* For the set, which owns it. */
void binary_free(struct binary *binary);
