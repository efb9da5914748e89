#include "image/image_symbols.h"

#include "image/code/function_starts.h"
#include "image/elf/extra_symbols.h"
#include "image/folding.h"
#include "image/go_table.h"

struct image_symbols {
	struct symtab symbols;
	struct symtab imports[]; /* One, for a module. */
};

/* Either file may be NULL. */
static bool add_table(struct symtab *tab, const struct elf_file *elf, uint32_t type,
		      const struct elf_file *code)
{
	size_t before = tab->symbols.count;

	if (elf)
		symtab_add_elf(tab, elf, type);
	if (elf && code)
		symtab_add_descriptors(tab, elf, type, code);
	return tab->symbols.count > before;
}

static void add_stubs(struct symtab *tab, const struct elf_file *code)
{
	symtab_add_plt(tab, code);
	symtab_add_mips_stubs(tab, code);
}

void symtab_add_stripped(struct symtab *tab, const struct symbol_sources *sources)
{
	const struct elf_file *code = image_elf(sources->code);
	size_t given = tab->symbols.count;
	/* MiniDebugInfo leaves out the functions that are exported. */
	bool is_complete = add_table(tab, image_elf(sources->debug_file), SHT_SYMTAB, code) &&
			   !image_is_mini_debug_file(sources->debug_file);

	if (is_complete) {
		tab->symbols.count -= given;
		memmove(tab->symbols.items, tab->symbols.items + given,
			tab->symbols.count * sizeof(struct symbol));
	}
	if (!code)
		return;
	if (!is_complete && !add_table(tab, code, SHT_DYNSYM, code))
		symtab_add_sectionless(tab, code);
	if (!is_complete)
		symtab_add_go(tab, code);
	add_stubs(tab, code);
}

static bool starts_with_thumb(const struct elf_file *elf, const struct symbol *symbol)
{
	struct code code;

	return symbol->is_thumb || (symbol->is_label && elf->machine == EM_ARM &&
				    code_in_elf(elf, symbol->start, &code) &&
				    code_looks_like_thumb(&code, symbol->start));
}

/* Sealing stops them at the next symbol, but stripping leaves many functions without one. */
static void end_unsized_symbols(struct symtab *tab, const struct elf_file *elf)
{
	struct function_finder *finder = function_finder_new(elf);

	vector_for_each(symbol, &tab->symbols) {
		if (symbol->is_unsized)
			symbol->end = function_finder_next(finder, symbol->start, symbol->end,
							   starts_with_thumb(elf, symbol));
	}
	function_finder_free(finder);
}

static struct image_symbols *new_tables(const struct symbol_sources *sources)
{
	return must_zalloc(1, sizeof(struct image_symbols) +
				      (sources->role == IMAGE_MODULE ? sizeof(struct symtab) : 0));
}

static void *finish(struct image_symbols *tables, const struct symbol_sources *sources,
		    size_t *size)
{
	if (sources->role == IMAGE_MODULE && sources->code) {
		symtab_add_imports(tables->imports, image_elf(sources->code));
		symtab_seal(tables->imports);
		tables->symbols.outside = tables->imports;
	}
	tables->symbols.labels_are_functions = sources->role == IMAGE_KERNEL;
	tables->symbols.keeps_folded =
		sources->role == IMAGE_PROGRAM && sources->code &&
		(folding_is_possible(image_elf(sources->code)) ||
		 (sources->debug_file && folding_is_possible(image_elf(sources->debug_file))));
	symtab_seal(&tables->symbols);
	/* The kernel rewrites its code and jumps by tables, so its code shows too little. */
	if (sources->role == IMAGE_PROGRAM && sources->code)
		end_unsized_symbols(&tables->symbols, image_elf(sources->code));
	vector_shrink(&tables->symbols.symbols);
	*size = tables->symbols.symbols.capacity * sizeof(struct symbol);
	return tables;
}

static void *read_own(void *context, size_t *size)
{
	const struct symbol_sources *sources = context;
	const struct elf_file *code = image_elf(sources->code);
	struct image_symbols *tables = new_tables(sources);

	if (!add_table(&tables->symbols, code, SHT_SYMTAB, code))
		return tables;
	add_stubs(&tables->symbols, code);
	return finish(tables, sources, size);
}

static void *read_stripped(void *sources, size_t *size)
{
	struct image_symbols *tables = new_tables(sources);

	symtab_add_stripped(&tables->symbols, sources);
	return finish(tables, sources, size);
}

static void *read_variables(void *context, size_t *size)
{
	const struct symbol_sources *sources = context;
	const struct elf_file *code = image_elf(sources->code);
	struct image_symbols *tables = new_tables(sources);

	if (!symtab_add_elf_data(&tables->symbols,
				 sources->debug_file ? image_elf(sources->debug_file) : code,
				 SHT_SYMTAB))
		symtab_add_elf_data(&tables->symbols, code, SHT_DYNSYM);
	return finish(tables, &(struct symbol_sources){ .role = IMAGE_PROGRAM }, size);
}

static void free_tables(void *value)
{
	struct image_symbols *tables = value;

	symtab_free(&tables->symbols);
	if (tables->symbols.outside)
		symtab_free(tables->imports);
	free(tables);
}

static const struct symtab *shared_table(struct symbol_sources sources, const struct recipe *recipe)
{
	AUTO_FREE char *variant = must_format("%zu %zu %d", image_number(sources.code),
					      image_number(sources.debug_file), sources.role);
	struct image *image = sources.code ? sources.code : sources.debug_file;
	const struct image_symbols *tables = image_variant(image, recipe, variant, &sources)->value;

	return &tables->symbols;
}

const struct symtab *image_own_functions(struct image *code, enum image_role role)
{
	static const struct recipe recipe = { read_own, free_tables };
	const struct symtab *tab =
		shared_table((struct symbol_sources){ code, .role = role }, &recipe);

	return tab->symbols.count ? tab : NULL;
}

const struct symtab *image_stripped_functions(const struct symbol_sources *sources)
{
	static const struct recipe recipe = { read_stripped, free_tables };

	return sources->code || sources->debug_file ? shared_table(*sources, &recipe) : NULL;
}

const struct symtab *image_variables(const struct symbol_sources *sources)
{
	static const struct recipe recipe = { read_variables, free_tables };

	return shared_table(*sources, &recipe);
}
