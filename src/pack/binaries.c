#include "pack/binaries.h"

#include "pack/fields.h"

static void write_identity(const struct binary_identity *identity, struct buffer *row)
{
	put_number(row, identity->kind);
	put_string(row, identity->path);
	put_bytes(row, (struct bytes){ identity->build_id.bytes, identity->build_id.size });
	put_number(row, identity->is_compat);
	put_number(row, identity->is_jitdump);
	put_number(row, (uint32_t)identity->pid);
	put_number(row, identity->load_address);
	put_number(row, identity->size);
	put_number(row, identity->first_range.start);
	put_number(row, identity->file.device);
	put_number(row, identity->file.inode);
	put_number(row, identity->file.generation);
	put_number(row, identity->first_range.end);
	put_number(row, identity->piece);
	put_number(row, identity->java_code);
}

static bool read_identity(struct cursor row, struct binary_identity *identity)
{
	uint64_t kind = take_number(&row);

	*identity = (struct binary_identity){ .kind = kind };
	identity->path = take_string(&row);
	identity->build_id = build_id_from(take_bytes(&row));
	identity->is_compat = take_number(&row);
	identity->is_jitdump = take_number(&row);
	identity->pid = (int32_t)take_number(&row);
	identity->load_address = take_number(&row);
	identity->size = take_number(&row);
	identity->first_range.start = take_number(&row);
	identity->file.device = take_number(&row);
	identity->file.inode = take_number(&row);
	identity->file.generation = (uint32_t)take_number(&row);
	identity->first_range.end = take_number(&row);
	identity->piece = take_number(&row);
	identity->java_code = take_number(&row) % EXECUTION_COUNT;
	return kind <= BINARY_NO_FILE;
}

static void write_verdict(struct binary *binary, struct buffer *row)
{
	const char *remedy = NULL;
	AUTO_FREE char *doubt = binary_doubt(binary, &remedy);

	put_number(row, binary_status(binary));
	put_string(row, binary_problem(binary));
	put_string(row, doubt);
	put_string(row, doubt ? remedy : NULL);
	put_number(row, binary_edition(binary));
	put_number(row, binary_is_go(binary));
	put_number(row, binary_has_lines_on_request(binary));
	put_number(row, binary_is_rust(binary));
	put_number(row, binary_base_address(binary));
	put_number(row, binary_is_ruled_out(binary));
}

static bool read_verdict(struct cursor row, struct packed_binary *packed)
{
	uint64_t status;

	packed->was_sought = cursor_left(&row);
	packed->status = status = take_number(&row);
	packed->problem = take_optional_string(&row);
	packed->doubt = take_optional_string(&row);
	packed->doubt_remedy = take_string(&row);
	packed->edition = take_number(&row);
	packed->is_go = take_number(&row);
	packed->has_lines_on_request = take_number(&row);
	packed->is_rust = take_number(&row);
	packed->base_address = take_number(&row);
	packed->is_ruled_out = take_number(&row);
	return status <= BINARY_DAMAGED;
}

void binaries_write(const struct binary_set *set, struct buffer *rows)
{
	AUTO_BUFFER struct buffer row = { 0 };

	vector_for_each(binary, &set->binaries) {
		write_identity(&(*binary)->identity, &row);
		put_row(rows, &row);
		if (binary_was_sought(*binary))
			write_verdict(*binary, &row);
		put_row(rows, &row);
	}
}

bool binaries_read(struct bytes section, struct binary_set *set, struct packed_binaries *out)
{
	struct cursor rows;

	take_columns(section, &rows, 1);
	while (cursor_left(&rows)) {
		struct packed_binary *packed = ARENA_NEW(&out->arena, struct packed_binary);
		struct binary_identity identity;
		struct binary *binary;

		if (!read_identity(take_row(&rows), &identity) ||
		    !read_verdict(take_row(&rows), packed))
			return false;
		binary = binary_set_get(set, identity);
		if (binary->index != out->all.count)
			return false;
		if (!set->options.ignores_packed_names)
			binary->packed = packed;
		vector_push(&out->all, (struct listed_binary){ binary, packed });
	}
	return true;
}

void packed_binaries_free(struct packed_binaries *binaries)
{
	vector_free(&binaries->all);
	arena_free(&binaries->arena);
}
