/*
 * A file has a line "ORIGINAL -> RENAMED:" for each class, followed by its members. Those of a
 * method are "[FIRST:LAST:]TYPE [CLASS.]NAME(PARAMETERS)[:LINE[:LINE]] -> RENAMED". Where methods
 * were inlined, several lines in a row have one range, and the last is the method that is left.
 */
#include "locate/java/proguard.h"

#include <stdatomic.h>

#include "base/strings.h"
#include "base/text_file.h"
#include "base/vector.h"

#define ARROW " -> "
#define BLANKS " \t"
#define SYNTHESIZED_ID "com.android.tools.r8.synthesized"
#define FAULT "%s:%zu is no line of a ProGuard or R8 mapping"
#define REMEDY "give the whole mapping.txt of the build that ran"

struct mapped_class {
	const char *original, *renamed;
	const char *members, *end;     /* Lines that each end with a NUL. */
	struct mapped_class *namesake; /* The next that has been given the same name. */
};

struct proguard {
	VECTOR(struct text_file) files;
	struct table classes; /* By the new name. */
	struct arena arena;
	VECTOR(char *) faults; /* A sentence for each file that was read only in part. */
	atomic_bool was_used;
};

struct piece_of_line {
	const char *start;
	size_t length;
};

struct method_line {
	struct piece_of_line range, name;
	struct piece_of_line signature; /* The name with its parameters. */
	bool has_original_line;
};

/* A stretch of a renamed method's code. */
struct method_range {
	struct method_line outermost;
	struct piece_of_line
		inlined; /* The name of what it calls there; empty if nothing is inlined. */
	bool is_synthesized;
};

struct method_ranges {
	VECTOR(struct method_range) all;
};

struct original_names {
	struct string_set seen;
	struct buffer text;
};

struct proguard *proguard_new(void)
{
	return NEW(struct proguard);
}

void proguard_free(struct proguard *proguard)
{
	if (!proguard)
		return;
	vector_for_each(file, &proguard->files)
		text_file_free(file);
	vector_free(&proguard->files);
	vector_for_each(fault, &proguard->faults)
		free(*fault);
	vector_free(&proguard->faults);
	table_free(&proguard->classes);
	arena_free(&proguard->arena);
	free(proguard);
}

static bool is_renamed_to(const void *item, const void *name)
{
	return string_equals(((const struct mapped_class *)item)->renamed, name);
}

/* line is trimmed, and ends with its colon. */
static struct mapped_class *add_class(struct proguard *proguard, char *line, char *arrow)
{
	struct mapped_class *class = ARENA_NEW(&proguard->arena, struct mapped_class), *first;
	char *colon = line + strlen(line) - 1;
	uint64_t hash;

	*arrow = *colon = '\0';
	*class = (struct mapped_class){ string_trim(line), string_trim(arrow + strlen(ARROW)),
					colon, colon, NULL };
	hash = hash_string(class->renamed);
	first = table_find(&proguard->classes, hash, is_renamed_to, class->renamed);
	if (first) {
		class->namesake = first->namesake;
		first->namesake = class;
	} else {
		table_insert(&proguard->classes, hash, class);
	}
	return class;
}

bool proguard_add_file(struct proguard *proguard, const char *path, struct error *err)
{
	struct text_file *file = vector_add(&proguard->files);
	struct mapped_class *class = NULL;
	size_t number = 0, first_fault = 0;
	bool has_class = false;

	if (!text_file_read(path, file, err))
		return false;
	for (char *line; (line = text_file_line(file));) {
		char *text = string_trim(line), *end = text + strlen(text),
		     *arrow = strstr(text, ARROW);
		bool is_comment = !*text || *text == '#';

		number++;
		if (!is_comment && arrow && end[-1] == ':') {
			class = add_class(proguard, text, arrow);
			has_class = true;
		} else if (class &&
			   (is_comment || (arrow && memchr(text, ' ', (size_t)(arrow - text))))) {
			class->end = end;
		} else if (!is_comment) {
			/* It may have begun another class, so the members below it are nobody's. */
			class = NULL;
			first_fault = first_fault ?: number;
		}
	}
	if (first_fault && !has_class)
		return error_set(err, ERROR_FORMAT, FAULT "; " REMEDY, path, first_fault);
	if (first_fault)
		vector_push(&proguard->faults,
			    must_format(FAULT ", so some names may stay as recorded; " REMEDY, path,
					first_fault));
	return true;
}

static bool pieces_equal(struct piece_of_line a, struct piece_of_line b)
{
	return a.length == b.length && (!a.length || memcmp(a.start, b.start, a.length) == 0);
}

/* False unless the line is of a method that was given this name. */
static bool parse_method(const char *line, const char *renamed, struct method_line *out)
{
	const char *arrow = strstr(line, ARROW), *open, *close, *name;

	if (!arrow || !string_equals(arrow + strlen(ARROW), renamed))
		return false;
	open = memchr(line, '(', (size_t)(arrow - line));
	close = open ? memchr(open, ')', (size_t)(arrow - open)) : NULL;
	name = close ? memchr(line, ' ', (size_t)(open - line)) : NULL;
	if (!name)
		return false;
	name++;
	*out = (struct method_line){ .range = { line, strspn(line, "0123456789:") },
				     .name = { name, (size_t)(open - name) },
				     .signature = { name, (size_t)(close - name) },
				     .has_original_line = close[1] == ':' };
	return true;
}

/* Overloads on one line of source have one range too, but a caller has the line of its call. */
static bool is_inlined_into(const struct method_line *inner, const struct method_line *outer)
{
	return outer->range.length && outer->has_original_line &&
	       pieces_equal(inner->range, outer->range);
}

static void list_ranges(const struct mapped_class *class, const char *renamed,
			struct method_ranges *ranges)
{
	struct method_range *last = NULL; /* If the member above is the method. */

	for (const char *line = class->members; line < class->end; line += strlen(line) + 1) {
		struct method_line method;

		line += strspn(line, BLANKS "\n");
		if (!*line || *line == '#') {
			if (last && strstr(line, SYNTHESIZED_ID))
				last->is_synthesized = true;
		} else if (!parse_method(line, renamed, &method)) {
			last = NULL;
		} else if (last && is_inlined_into(&last->outermost, &method)) {
			*last = (struct method_range){ method, last->outermost.name, false };
		} else {
			last = vector_add(&ranges->all);
			last->outermost = method;
		}
	}
}

/* A method that came from another class has that in its name. */
static void add_name(struct original_names *names, const struct mapped_class *class,
		     struct piece_of_line method)
{
	bool has_class = memchr(method.start, '.', method.length);
	AUTO_FREE char *name = must_format("%s%s%.*s", has_class ? "" : class->original,
					   has_class ? "" : ".", (int)method.length, method.start);

	if (string_set_has(&names->seen, name))
		return;
	string_set_add(&names->seen, name);
	buffer_format(&names->text, "%s%s", names->text.size ? " | " : "", name);
}

static uint64_t hash_method(const struct method_range *range)
{
	return hash_bytes(range->outermost.signature.start, range->outermost.signature.length);
}

/*
 * A method that the compiler made up, such as a lambda's, goes by the names of those that were
 * inlined into it. Only one of its ranges need carry the mark.
 */
static void add_names(struct original_names *names, const struct mapped_class *class,
		      const struct method_ranges *ranges)
{
	struct table synthesized = { 0 }, wrappers = { 0 };

	vector_for_each(range, &ranges->all) {
		if (range->is_synthesized && !table_get(&synthesized, hash_method(range)))
			table_put(&synthesized, hash_method(range), range);
	}
	vector_for_each(range, &ranges->all) {
		if (range->inlined.length && table_get(&synthesized, hash_method(range)) &&
		    !table_get(&wrappers, hash_method(range)))
			table_put(&wrappers, hash_method(range), range);
	}
	vector_for_each(range, &ranges->all) {
		if (!table_get(&wrappers, hash_method(range)))
			add_name(names, class, range->outermost.name);
		else if (range->inlined.length)
			add_name(names, class, range->inlined);
	}
	table_free(&synthesized);
	table_free(&wrappers);
}

static void add_names_in_class(struct original_names *names, const struct mapped_class *class,
			       const char *method)
{
	struct method_ranges ranges = { 0 };

	list_ranges(class, method, &ranges);
	/* R8 may leave out a method that has kept its name. */
	if (!ranges.all.count)
		add_name(names, class, (struct piece_of_line){ method, strlen(method) });
	add_names(names, class, &ranges);
	vector_free(&ranges.all);
}

char *proguard_original_name(struct proguard *proguard, const char *name)
{
	const char *dot = strrchr(name, '.');
	AUTO_FREE char *class_name = must_strndup(name, dot ? (size_t)(dot - name) : 0);
	const struct mapped_class *class =
		table_find(&proguard->classes, hash_string(class_name), is_renamed_to, class_name);
	struct original_names names = { 0 };

	if (!dot || !class)
		return NULL;
	proguard->was_used = true;
	for (; class; class = class->namesake)
		add_names_in_class(&names, class, dot + 1);
	string_set_free(&names.seen);
	buffer_string(&names.text);
	return names.text.data;
}

void proguard_add_notes(const struct proguard *proguard, struct notes *notes)
{
	vector_for_each(fault, &proguard->faults)
		notes_add(notes, "%s", *fault);
	if (!proguard->was_used)
		notes_add(notes, "--proguard-mapping-file has no effect: no method that was named "
				 "is of one of its classes");
}
