/* How an architecture's instructions look in the text of GNU's and LLVM's objdump. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum instruction_kind {
	INSTRUCTION_OTHER,
	INSTRUCTION_JUMP,
	INSTRUCTION_CALL,
	INSTRUCTION_RETURN,
};

/* Both are shell patterns. */
struct mnemonic_rule {
	enum instruction_kind kind;
	const char *mnemonics; /* Several, between spaces. */
	const char *operands;  /* NULL for any. */
};

struct instruction_words {
	uint64_t address;
	const char *mnemonic; /* Without prefixes. */
	const char *operands; /* Without the comment. */
};

/* For a jump or call whose target is partly in the instruction before it. */
typedef bool pair_reader(const struct instruction_words *first,
			 const struct instruction_words *second, uint64_t *target);

enum slot_load {
	SLOT_UNRELATED,
	SLOT_LOADED,
	SLOT_UNKNOWN,
};

/* Whether an earlier instruction loads a call's register from the GOT, and at what offset. */
typedef enum slot_load slot_load_reader(const struct instruction_words *earlier,
					const struct instruction_words *call, uint64_t *offset);

struct instruction_set {
	const struct mnemonic_rule *rules; /* The first match counts. Ends with a zeroed one. */
	const char *prefixes;		   /* Patterns, as for mnemonics; or NULL. */
	const char *comment_starts;	   /* Each character starts a comment; or NULL. */
	bool has_targets_in_comments;
	pair_reader *read_pair;
	slot_load_reader *read_slot_load; /* Where calls go through the GOT without a stub. */
	uint8_t word_size;		  /* Of the numbers that raw instructions are shown as. */
	uint32_t elf_flags;		  /* For code that comes from no ELF file. */
	const char *styles;	 /* Patterns for -M, if GNU's objdump does not check it; or NULL. */
	const char *llvm_option; /* Without it, llvm-objdump knows only the oldest instructions. */
};

bool instruction_is_prefix(const struct instruction_set *set, const char *word);
/* False if GNU's objdump would quietly ignore one of these options, between commas. */
bool instruction_set_has_styles(const struct instruction_set *set, const char *styles);
enum instruction_kind instruction_classify(const struct instruction_set *set,
					   const struct instruction_words *words);

/* For arch/ alone. */
extern const struct instruction_set aarch64_instructions, arm_instructions, loongarch_instructions,
	mips_instructions, ppc64_instructions, riscv_instructions, s390x_instructions,
	x86_instructions;
