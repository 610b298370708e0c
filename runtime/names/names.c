/*
 * A demangled name is cut into its parts, and the glob is tried on each
 * choice of the optional ones. Both are first put in one spelling, so that
 * "const char *" finds "char const*".
 */
#include "names.h"

#include <ctype.h>
#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The parts of a name that a glob may leave out. */
enum part {
	PART_RESULT = 1 << 0,
	PART_ANONYMOUS = 1 << 1,
	PART_TEMPLATE = 1 << 2,
	PART_TAG = 1 << 3,
	PART_PARAMETERS = 1 << 4,
	PART_QUALIFIERS = 1 << 5
};

/* What people write for what the demangler does. None makes a name longer. */
static const struct {
	const char *from, *to;
} synonyms[] = {
    {"std::__cxx11::", "std::"},
    {"std::basic_string<char,std::char_traits<char>,std::allocator<char>>",
	"std::string "},
    {"unsigned int", "unsigned"},
    {"(void)", "()"},
};

static bool
is_word(char c)
{
	return isalnum((unsigned char)c) || c == '_';
}

static bool
starts_with(const char *text, const char *start)
{
	return strncmp(text, start, strlen(start)) == 0;
}

static bool
word_is_at(const char *text, const char *at, const char *word)
{
	return (at == text || !is_word(at[-1])) && starts_with(at, word) &&
	    !is_word(at[strlen(word)]);
}

static int
nesting(char c)
{
	return (c == '(' || c == '<' || c == '{') -
	    (c == ')' || c == '>' || c == '}');
}

const char *
function_parameters(const char *name)
{
	const char *close = strrchr(name, ')');
	int depth = 0;

	if (close == NULL || strstr(close, "::") != NULL)
		return strchr(name, '\0');
	for (const char *c = close; c > name; c--) {
		depth += (*c == ')') - (*c == '(');
		if (depth == 0)
			return c;
	}
	return strchr(name, '\0');
}

/* What follows the return type, which only templates have in their symbol. */
static const char *
skip_result(const char *name)
{
	const char *end = function_parameters(name), *start = name;
	int depth = 0;

	if (*end == '\0')
		return name;
	for (const char *c = name; c < end; c++) {
		if (depth == 0 && word_is_at(name, c, "operator"))
			break;
		depth += nesting(*c);
		if (depth == 0 && *c == ' ' && !starts_with(c, " const::"))
			start = c + 1;
	}
	return start;
}

/* Sets the enum part of each character, and returns those that occur. */
static unsigned
label_parts(const char *name, unsigned char *parts)
{
	static const char anonymous[] = "(anonymous namespace)::";
	const char *start = skip_result(name), *end = function_parameters(name);
	const char *close = *end != '\0' ? strrchr(end, ')') : end;
	const char *tag_end = name, *anonymous_end = name, *sign_end = name;
	unsigned present = 0;
	int depth = 0;

	for (const char *c = name; *c != '\0'; c++) {
		bool in_name = c >= start && c < end && c >= sign_end;
		unsigned part = 0;

		if (starts_with(c, "[abi:"))
			tag_end = strchrnul(c, ']') + 1;
		if (starts_with(c, anonymous))
			anonymous_end = c + strlen(anonymous);
		if (word_is_at(name, c, "operator"))
			sign_end = c + 8 + strspn(c + 8, "<=>-");
		depth += in_name && *c == '<';
		part |= c < start ? PART_RESULT : 0;
		part |= c < anonymous_end ? PART_ANONYMOUS : 0;
		part |= in_name && depth > 0 ? PART_TEMPLATE : 0;
		part |= c < tag_end ? PART_TAG : 0;
		part |= c >= end ? PART_PARAMETERS : 0;
		part |= c > close ? PART_QUALIFIERS : 0;
		depth -= in_name && *c == '>';
		present |= parts[c - name] = part;
	}
	return present;
}

/* Turns each "const T" among parameters into "T const". */
static void
move_consts(char *text)
{
	for (char *c = text; (c = strstr(c, "const ")) != NULL; c++) {
		char *type = c + 6, *end = type;

		if (c == text || strchr("(<,", c[-1]) == NULL)
			continue;
		for (int depth = 0; *end != '\0'; depth += nesting(*end++))
			if (depth == 0 && strchr("*&,()>", *end) != NULL)
				break;
		memmove(c, type, end - type);
		for (int i = 0; i < 6; i++)
			end[i - 6] = " const"[i];
	}
}

/* Keeps a space only between words. */
static void
drop_spaces(char *text)
{
	char *out = text;

	for (const char *c = text; *c != '\0'; c++)
		if (*c != ' ' ||
		    (out > text && is_word(out[-1]) && is_word(c[1])))
			*out++ = *c;
	*out = '\0';
}

/* `to` is no longer than `from`. */
static void
replace_all(char *text, const char *from, const char *to)
{
	size_t old_size = strlen(from), new_size = strlen(to);
	char *out = text;

	for (const char *c = text; *c != '\0';) {
		if (*c == *from && starts_with(c, from)) {
			out = mempcpy(out, to, new_size);
			c += old_size;
		} else {
			*out++ = *c++;
		}
	}
	*out = '\0';
}

static void
respell(char *text)
{
	drop_spaces(text);
	move_consts(text);
	for (size_t i = 0; i < sizeof(synonyms) / sizeof(*synonyms); i++)
		replace_all(text, synonyms[i].from, synonyms[i].to);
	drop_spaces(text);
}

/*
 * Protects what is C++ and not a wildcard: a star after a parameter's type,
 * and the brackets of operator[] and of an ABI tag.
 */
static void
escape_syntax(const char *glob, char *out)
{
	const char *parameters = function_parameters(glob);
	bool after_type = false;

	for (const char *c = glob; *c != '\0'; c++) {
		bool is_pointer = *c == '*' && c > parameters && after_type;

		if (is_pointer || starts_with(c, "[]") ||
		    starts_with(c, "[abi:"))
			*out++ = '\\';
		else if (*c == '\\' && c[1] != '\0')
			*out++ = *c++;
		*out++ = *c;
		after_type = is_pointer || is_word(*c) || *c == '>';
	}
	*out = '\0';
}

static void
copy_without(
    char *out, const char *name, const unsigned char *parts, unsigned omitted)
{
	for (size_t i = 0; name[i] != '\0'; i++)
		if ((parts[i] & omitted) == 0)
			*out++ = name[i];
	*out = '\0';
}

/* `scratch` has room for the name twice. */
static bool
some_form_matches(const char *pattern, const char *name, char *scratch)
{
	size_t length = strlen(name);
	unsigned char *parts = (unsigned char *)scratch + length + 1;
	unsigned present = label_parts(name, parts);

	for (unsigned omitted = 0; omitted <= present; omitted++) {
		if ((omitted & ~present) != 0)
			continue;
		copy_without(scratch, name, parts, omitted);
		respell(scratch);
		if (fnmatch(pattern, scratch, 0) == 0)
			return true;
	}
	return false;
}

/* A return type in the glob cannot be checked against a name without one. */
static const char *
comparable_part(const char *glob, const char *name)
{
	const char *rest = skip_result(glob);

	if (rest == glob || skip_result(name) != name)
		return glob;
	rest += strspn(rest, "*&");
	return is_word(*rest) ? rest : glob;
}

bool
function_matches(const char *glob, const char *symbol, const char *name)
{
	size_t glob_size = strlen(glob) + 1;
	char *copy, *pattern;
	bool matches;

	if (fnmatch(glob, symbol, 0) == 0 || strcmp(glob, name) == 0)
		return true;
	if (strpbrk(name, "(<[ ") == NULL)
		return fnmatch(glob, name, 0) == 0;
	if ((copy = malloc(3 * glob_size + 2 * (strlen(name) + 1))) == NULL)
		return false;
	pattern = copy + glob_size;
	snprintf(copy, glob_size, "%s", comparable_part(glob, name));
	respell(copy);
	escape_syntax(copy, pattern);
	matches = some_form_matches(pattern, name, pattern + 2 * glob_size);
	free(copy);
	return matches;
}

char *
function_shorten(const char *name, size_t width)
{
	static const unsigned steps[] = {
	    PART_RESULT | PART_ANONYMOUS, PART_TEMPLATE, PART_PARAMETERS};
	size_t size = strlen(name) + 1;
	char *brief = malloc(2 * size);
	unsigned char *parts;
	unsigned omitted = PART_TAG;

	if (brief == NULL)
		return NULL;
	parts = (unsigned char *)brief + size;
	label_parts(name, parts);
	copy_without(brief, name, parts, omitted);
	for (size_t i = 0;
	    i < sizeof(steps) / sizeof(*steps) && strlen(brief) > width; i++) {
		copy_without(brief, name, parts, omitted |= steps[i]);
		replace_all(brief, "std::__cxx11::", "std::");
		replace_all(brief,
		    "basic_string<char, std::char_traits<char>, "
		    "std::allocator<char> >",
		    "string");
		replace_all(brief, "std::string >", "std::string>");
	}
	return brief;
}

static bool
tail_matches(const char *glob, const char *path)
{
	while (fnmatch(glob, path, 0) != 0 && strcmp(glob, path) != 0) {
		if ((path = strchr(path, '/')) == NULL)
			return false;
		path++;
	}
	return true;
}

/* Removes "." and "name/.." from a path. */
static void
simplify_path(char *path)
{
	char *root = path + (*path == '/'), *out = root, *rest = root, *word;

	while ((word = strsep(&rest, "/")) != NULL) {
		size_t length = strlen(word);

		if (strcmp(word, "..") == 0 && out > root) {
			char *slash = memrchr(root, '/', out - root);

			out = slash != NULL ? slash : root;
		} else if (length > 0 && strcmp(word, ".") != 0) {
			if (out > root)
				*out++ = '/';
			memmove(out, word, length);
			out += length;
		}
	}
	*out = '\0';
}

bool
file_matches(const char *glob, const char *directory, const char *file)
{
	bool is_whole = *file == '/' || *directory == '\0', matches;
	char *path;

	while (starts_with(glob, "./"))
		glob += 2;
	if (tail_matches(glob, file))
		return true;
	if (asprintf(&path, "%s%s%s", is_whole ? "" : directory,
		is_whole ? "" : "/", file) == -1)
		return false;
	simplify_path(path);
	matches = tail_matches(glob, path);
	free(path);
	return matches;
}
