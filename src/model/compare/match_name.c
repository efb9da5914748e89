#include "model/compare/match_name.h"

#include <ctype.h>

#include "profile/name_stem.h"

#define DIGITS "0123456789"
#define HEX_DIGITS "0123456789abcdef"
#define RUST_HASH_LENGTH 16
#define SHORTEST_CRATE_HASH 8

static bool starts_with_any(const char *text, const char *const *prefixes)
{
	while (*prefixes && !string_starts_with(text, *prefixes))
		prefixes++;
	return *prefixes != NULL;
}

/* The length of the ".isra.0", ".cold" or such that starts the text, or 0. */
static size_t clone_suffix_length(const char *text)
{
	static const char *const words[] = {
		".isra",	".constprop", ".part",	  ".cold",   ".lto_priv",
		".localalias",	".clone",     ".llvm",	  ".__uniq", ".__part",
		".specialized", ".argprom",   ".argelim", ".abi0",
	};

	for (size_t i = 0; i < ARRAY_SIZE(words); i++) {
		size_t length = strlen(words[i]);

		if (!string_starts_with(text, words[i]))
			continue;
		while (text[length] == '.' && isdigit((unsigned char)text[length + 1]))
			length += 1 + strspn(text + length + 1, DIGITS);
		return length;
	}
	return 0;
}

/*
 * Whether all of the text is a compiler's suffixes. Demanglers put them in " [clone ...]" or in
 * parentheses. In Go, "main.part" is a function, so only ".cold" and the like may lack a number.
 */
static bool is_clone_suffix(const char *text)
{
	static const char *const unnumbered[] = { ".cold", ".localalias", ".arg", ".abi0", NULL };
	size_t length;

	if (string_starts_with(text, " [clone ."))
		return true;
	if (string_starts_with(text, " (."))
		return clone_suffix_length(text + strlen(" (")) != 0;
	while ((length = clone_suffix_length(text))) {
		if (!memchr(text + 1, '.', length - 1) && !starts_with_any(text, unnumbered))
			return false;
		text += length;
	}
	return !*text;
}

/* The length of the piece at the start of text that another build would spell otherwise, or 0. */
static size_t unstable_length(const char *text)
{
	size_t digits;

	switch (*text) {
	case '.':
	case ' ':
		return is_clone_suffix(text) ? strlen(text) : 0;
	case ':': /* Rust's older scheme ends a name with a hash. */
		digits = strspn(text + 1, DIGITS);
		if (digits && text[1 + digits] == '}') /* The line in "{lambda:12}". */
			return 1 + digits;
		digits = string_starts_with(text, "::h") ? strspn(text + strlen("::h"), HEX_DIGITS)
							 : 0;
		return digits == RUST_HASH_LENGTH ? strlen("::h") + digits : 0;
	case '[': /* Its newer one puts a hash after each crate's name. */
		digits = strspn(text + 1, HEX_DIGITS);
		return digits >= SHORTEST_CRATE_HASH && string_starts_with(text + 1 + digits, "]::")
			       ? digits + strlen("[]")
			       : 0;
	case '$': /* The JVM numbers a lambda's class as it loads it: "$$Lambda$12/0x00007f3c". */
		if (!string_starts_with(text, "$$Lambda"))
			return 0;
		digits = strlen("$$Lambda") + strspn(text + strlen("$$Lambda"), "$" DIGITS);
		if (strchr("/.", text[digits]) && text[digits] &&
		    isdigit((unsigned char)text[digits + 1]))
			digits += 1 + strspn(text + digits + 1, "x" HEX_DIGITS);
		return digits;
	default:
		return 0;
	}
}

static void add_stable_pieces(struct buffer *out, const char *name)
{
	while (*name) {
		/* The first character is never dropped, so that no name becomes empty. */
		size_t plain = 1 + strcspn(name + 1, ". :[$");

		buffer_add(out, name, plain);
		for (name += plain; unstable_length(name);)
			name += unstable_length(name);
	}
}

/* V8 writes "JS:*parse /app/a.js:12:5". The mark is the tier, and any edit moves the line. */
static void add_script_function(struct buffer *out, const char *name)
{
	const char *function = strchr(name, ':') + 1, *end = name + strlen(name);

	function += strspn(function, "*~^+'");
	/* Only its position tells an anonymous function from the others in its file. */
	for (int numbers = 0; numbers < 2 && *function != ' '; numbers++) {
		const char *colon = memrchr(function, ':', (size_t)(end - function));

		if (colon && colon + 1 + strspn(colon + 1, DIGITS) == end)
			end = colon;
	}
	buffer_add_text(out, "JS:");
	buffer_add(out, function, (size_t)(end - function));
}

/* "libssl.so.3" and "libc-2.28.so" lose their numbers, and so does "python3.11". */
static void add_binary_name(struct buffer *out, const char *name)
{
	const char *extension = strstr(name, ".so");
	size_t length = extension ? (size_t)(extension - name) : strlen(name), stem = length;

	while (stem && strchr(DIGITS ".-", name[stem - 1]))
		stem--;
	buffer_add(out, name, stem && memchr(name + stem, '.', length - stem) ? stem : length);
	buffer_add_text(out, extension ? ".so" : "");
}

static void add_unnamed(struct buffer *out, const struct profile_binary *binary)
{
	/* `perf inject --jit` makes a file for each function, and names it after the process. */
	if (binary->kind == BINARY_JIT || string_starts_with(binary->name, "jitted-")) {
		buffer_add_text(out, "[JIT]");
	} else if (binary->name[0] == '[') {
		buffer_add_text(out, binary->name);
	} else {
		buffer_add_char(out, '[');
		add_binary_name(out, binary->name);
		buffer_add_char(out, ']');
	}
}

void match_name_add(struct buffer *out, const struct function *function)
{
	static const char *const v8_kinds[] = { "JS:", "LazyCompile:", "Function:",
						"InterpretedFunction:", NULL };
	const char *name = function->name;
	AUTO_FREE char *stem = NULL;

	if (!name || function->is_found) {
		add_unnamed(out, function->binary);
	} else if (starts_with_any(name, v8_kinds) &&
		   !string_starts_with(strchr(name, ':'), "::")) {
		add_script_function(out, name);
	} else {
		stem = strchr(name, '@') ? must_strndup(name, name_stem_length(name)) : NULL;
		add_stable_pieces(out, stem ?: name);
	}
}

/*
 * Rust spells a method "<Type as Trait>::name". It is its type's crate's, or the trait's if the
 * type is a built-in one or a parameter. Other names are given back as they are.
 */
static const char *find_owner(const char *name)
{
	const char *trait = strstr(name, " as "), *scope = strstr(name, "::");

	if (*name != '<')
		return name;
	if (trait && scope > trait)
		return trait + strlen(" as ");
	name += strspn(name, "<&*[");
	return string_starts_with(name, "mut ") ? name + strlen("mut ") : name;
}

bool function_is_runtime(const struct function *function)
{
	static const char *const libraries[] = {
		"libc.so",  "libc-2.",	 "libc.musl", "libpthread", "libm.so", "libm-2.",
		"librt.so", "ld-linux",	 "ld-musl",   "ld-2.",	    "ld.so",   "ld64.so",
		"libgcc_s", "libstdc++", "libc++",    NULL,
	};
	/* These are linked into the program: parts of C, C++, Rust, Go and V8. */
	static const char *const prefixes[] = {
		"__libc_", "__GI_",	  "std::",    "__gnu_cxx::", "core::",
		"alloc::", "hashbrown::", "runtime.", "Builtins_",   NULL,
	};
	static const char *const entries[] = {
		"_start", "__start", "start_thread", "thread_start",
		"clone",  "clone3",  "__clone",	     "__clone3",
	};
	enum binary_kind kind = function->binary->kind;

	if ((kind != BINARY_FILE && kind != BINARY_JIT) ||
	    starts_with_any(function->binary->name, libraries))
		return true;
	for (size_t i = 0; function->name && i < ARRAY_SIZE(entries); i++) {
		if (string_equals(function->name, entries[i]))
			return true;
	}
	return function->name && (starts_with_any(find_owner(function->name), prefixes) ||
				  string_ends_with(function->name, "@plt"));
}

bool source_is_runtime(const char *file)
{
	static const char *const folders[] = {
		"/rustc/",	"/rust/deps/",	      "/usr/src/rustc-",
		"/usr/lib/go-", "/usr/local/go/src/", NULL,
	};

	return starts_with_any(file, folders) || strstr(file, "/include/c++/") ||
	       strstr(file, "/lib/rustlib/src/");
}
