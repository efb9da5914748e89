#include "image/definitions.h"

#include "base/hash.h"
#include "base/sort.h"
#include "image/folding.h"

struct definitions {
	VECTOR(struct definition) by_hash;
};

static uint64_t hash_stem(const char *name)
{
	return hash_bytes(name, mangled_stem_length(name));
}

static struct definitions *read_table(const struct elf_file *elf, uint32_t section_type,
				      size_t *size)
{
	struct definitions *definitions = NEW(struct definitions);
	struct symtab table = { 0 };

	symtab_add_elf(&table, elf, section_type);
	vector_for_each(symbol, &table.symbols) {
		if (!symbol_is_cold_part(symbol) && !symbol_is_stub(symbol))
			vector_push(&definitions->by_hash,
				    (struct definition){ hash_stem(symbol->name), symbol->start,
							 symbol->is_ifunc });
	}
	symtab_free(&table);
	sort_by_leading_u64(definitions->by_hash.items, definitions->by_hash.count,
			    sizeof(struct definition));
	*size = definitions->by_hash.capacity * sizeof(struct definition);
	return definitions;
}

static void *read_exported(void *elf, size_t *size)
{
	return read_table(elf, SHT_DYNSYM, size);
}

static void *read_all(void *elf, size_t *size)
{
	return read_table(elf, SHT_SYMTAB, size);
}

static void free_definitions(void *definitions)
{
	vector_free(&((struct definitions *)definitions)->by_hash);
	free(definitions);
}

const struct definitions *definitions_of(struct image *image, uint32_t section_type)
{
	static const struct recipe exported = { read_exported, free_definitions };
	static const struct recipe all = { read_all, free_definitions };

	return image_table(image, section_type == SHT_DYNSYM ? &exported : &all);
}

const struct definition *definitions_find(const struct definitions *definitions, const char *name,
					  size_t *count)
{
	const struct definition *all = definitions->by_hash.items;
	uint64_t hash = hash_stem(name);
	size_t end = count_at_or_below(all, definitions->by_hash.count, sizeof(*all), hash);

	for (*count = 0; *count < end && all[end - *count - 1].hash == hash;)
		++*count;
	return *count ? &all[end - *count] : NULL;
}
