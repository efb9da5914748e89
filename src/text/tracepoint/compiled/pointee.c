#include "text/tracepoint/compiled/pointee.h"

#include <arpa/inet.h>
#include <ctype.h>

#include "base/strings.h"
#include "text/tracepoint/compiled/phrase.h"

#define IPV4_SIZE 4
#define IPV6_SIZE 16
#define MAC_SIZE 6
#define UUID_SIZE 16
#define SOCKET_ADDRESS_SIZE 28 /* That of IPv6, which the field has room for. */

/* False leaves the payload to libtraceevent. */
typedef bool pointee_fn(struct cursor value, struct buffer *text);

struct pointee {
	pointee_fn *add;
	const struct payload_field *field;
};

static bool add_ipv4(struct cursor value, struct buffer *text)
{
	for (int i = 0; i < IPV4_SIZE; i++) {
		buffer_add(text, ".", i != 0);
		buffer_add_unsigned(text, cursor_u8(&value), 0, ' ');
	}
	return true;
}

static bool add_ipv6(struct cursor value, struct buffer *text)
{
	char spelled[INET6_ADDRSTRLEN];
	struct in6_addr address;

	cursor_copy(&value, &address, sizeof(address));
	buffer_add_text(text, inet_ntop(AF_INET6, &address, spelled, sizeof(spelled)));
	/* The kernel and the C library differ on which other addresses end in one of IPv4. */
	return IN6_IS_ADDR_V4MAPPED(&address) ||
	       (!strchr(spelled, '.') && address.s6_addr16[5] != htons(0x5efe));
}

static bool add_socket_address(struct cursor value, struct buffer *text)
{
	uint16_t family = cursor_u16(&value), port;
	bool ok = family == AF_INET || family == AF_INET6;

	value.swap = needs_swap(true);
	port = cursor_u16(&value);
	if (family == AF_INET) {
		add_ipv4(value, text);
	} else {
		cursor_u32(&value); /* The flow label. */
		buffer_add_char(text, '[');
		ok &= add_ipv6(value, text);
		buffer_add_char(text, ']');
	}
	buffer_add_char(text, ':');
	buffer_add_unsigned(text, port, 0, ' ');
	return ok;
}

static bool add_mac(struct cursor value, struct buffer *text)
{
	phrase_add_hex(text, cursor_bytes(&value, MAC_SIZE), ':');
	return true;
}

static bool add_uuid(struct cursor value, struct buffer *text)
{
	static const uint8_t groups[] = { 4, 2, 2, 2, 6 };

	for (size_t i = 0; i < ARRAY_SIZE(groups); i++) {
		buffer_add(text, "-", i != 0);
		phrase_add_hex(text, cursor_bytes(&value, groups[i]), 0);
	}
	return true;
}

const struct pointee *pointee_compile(struct format_compiler *compiler, const char **letters,
				      const struct tep_print_arg *arg)
{
	static const struct {
		const char *letters;
		uint16_t size;
		pointee_fn *add;
	} kinds[] = { { "I4", IPV4_SIZE, add_ipv4 },
		      { "I6c", IPV6_SIZE, add_ipv6 },
		      { "ISpc", SOCKET_ADDRESS_SIZE, add_socket_address },
		      { "M", MAC_SIZE, add_mac },
		      { "U", UUID_SIZE, add_uuid } };
	const struct payload_field *field = compile_field(compiler, arg);

	for (size_t i = 0; field && i < ARRAY_SIZE(kinds); i++) {
		size_t length = strlen(kinds[i].letters);

		if (string_starts_with(*letters, kinds[i].letters) &&
		    !isalnum((unsigned char)(*letters)[length]) && field->place == PAYLOAD_FIXED &&
		    field->size == kinds[i].size) {
			*letters += length;
			return arena_copy(compiler->arena, &(struct pointee){ kinds[i].add, field },
					  sizeof(struct pointee));
		}
	}
	return compiler_fail(compiler);
}

void pointee_print(const struct pointee *pointee, struct payload_printing *printing)
{
	struct bytes value = payload_bytes(&printing->payload, pointee->field);

	if (!pointee->add(cursor_over(value, printing->payload.swap), printing->text))
		printing->payload.overrun = true;
}
