#include "cli/argument.h"

#include <errno.h>
#include <glib.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "base/message.h"
#include "format/size.h"
#include "input/request.h"

/* Returns what follows the number, or NULL if it is missing or too large. */
static const char *
scan_number(const char *text, uint64_t *number)
{
	bool hex = g_ascii_strncasecmp(text, "0x", 2) == 0;
	char *end;

	if (!g_ascii_isdigit(*text))
		return NULL;
	errno = 0;
	*number = strtoull(text, &end, hex ? 16 : 10);
	return errno == 0 ? end : NULL;
}

uint64_t
argument_number(
    const char *option, const char *text, uint64_t min, uint64_t max)
{
	uint64_t number;
	const char *end = scan_number(text, &number);

	if (end != NULL && *end == '\0' && number >= min && number <= max)
		return number;
	if (max >= UINT32_MAX)
		fail("--%s=%s: expected a whole number, from %ju", option, text,
		    (uintmax_t)min);
	fail("--%s=%s: expected a whole number from %ju to %ju", option, text,
	    (uintmax_t)min, (uintmax_t)max);
}

uint64_t
argument_size(const char *option, const char *text)
{
	uint64_t size;
	const char *end = scan_number(text, &size);

	if ((end == NULL || *end != '\0') && !size_parse(text, &size))
		fail("--%s: '%s' is not a size, such as 64, 32K or 8MiB",
		    option, text);
	return size;
}

double
argument_percent(const char *option, const char *text)
{
	char *end;
	double percent = g_ascii_strtod(text, &end);

	if (end == text || (*end != '\0' && strcmp(end, "%") != 0) ||
	    !(percent >= 0 && percent <= 100))
		fail("--%s=%s: expected a number from 0 to 100", option, text);
	return percent;
}

size_t
argument_word(const char *option, const char *text, const char *const *words)
{
	for (size_t i = 0; words[i] != NULL; i++)
		if (strcmp(text, words[i]) == 0)
			return i;
	fail("--%s: '%s' is not one of %s", option, text,
	    g_strjoinv(", ", (char **)words));
}

unsigned
argument_words(const char *option, const char *text, const char *const *words)
{
	g_auto(GStrv) given = g_strsplit(text, ",", -1);
	unsigned set = 0;

	if (given[0] == NULL)
		argument_word(option, text, words);
	for (char **word = given; *word != NULL; word++)
		set |= 1u << argument_word(option, *word, words);
	return set;
}

unsigned
argument_kinds(const char *option, const char *text)
{
	const char *names[MT_KIND_COUNT + 1] = {0};
	enum mt_kind kinds[MT_KIND_COUNT];
	unsigned count = 0, chosen = 0;

	for (enum mt_kind kind = 0; kind < MT_KIND_COUNT; kind++) {
		if ((NAMED_KINDS & MT_WANT(kind)) == 0)
			continue;
		kinds[count] = kind;
		names[count++] = mt_kind_name(kind);
	}
	for (unsigned words = argument_words(option, text, names); words != 0;
	    words &= words - 1)
		chosen |= MT_WANT(kinds[__builtin_ctz(words)]);
	return chosen;
}

struct address_range
argument_range(const char *option, const char *text)
{
	struct address_range range = {0};
	const char *end = scan_number(text, &range.first);
	uint64_t length = 0;

	range.last = range.first;
	if (end != NULL && *end == '-') {
		end = scan_number(end + 1, &range.last);
	} else if (end != NULL && *end == '+') {
		end = scan_number(end + 1, &length);
		range.last = range.first + length - 1;
		if (length == 0)
			end = NULL;
	}
	if (end == NULL || *end != '\0' || range.last < range.first)
		fail("--%s=%s: expected an address such as 0x1000, or a range "
		     "such as 0x1000-0x103f or 0x1000+64",
		    option, text);
	return range;
}

/* Returns false if it is not a number and a unit of time. */
static bool
parse_time(const char *text, uint64_t *nanoseconds)
{
	static const struct {
		const char *name;
		double nanoseconds;
	} units[] = {{"ns", 1}, {"us", 1e3}, {"ms", 1e6}, {"s", 1e9},
	    {"m", 60e9}, {"h", 3600e9}};
	size_t length = strspn(text, "0123456789.");
	char *unit;
	double number = g_ascii_strtod(text, &unit);

	for (size_t n = 0; n < G_N_ELEMENTS(units); n++) {
		if (length != 0 && unit == text + length &&
		    strcmp(unit, units[n].name) == 0) {
			*nanoseconds =
			    MIN(number * units[n].nanoseconds + 0.5, 0x1p62);
			return true;
		}
	}
	return false;
}

uint64_t
argument_duration(const char *option, const char *text)
{
	g_autofree char *seconds = g_strconcat(text, "s", NULL);
	uint64_t time = 0;

	if ((!parse_time(text, &time) && !parse_time(seconds, &time)) ||
	    time == 0)
		fail("--%s=%s: expected a time above zero, such as 2s or 500ms",
		    option, text);
	return time;
}

/* Anything but a number and a unit is taken for a name, and checked later. */
static struct window_end
window_end_of(const char *window, const char *text)
{
	size_t length = strspn(text, "0123456789.");
	char *unit;
	double number = g_ascii_strtod(text, &unit);
	uint64_t time;
	bool has_number = length != 0 && unit == text + length;

	if (*text == '\0')
		return (struct window_end){.kind = END_OPEN};
	if (has_number && (strcmp(unit, "%") == 0 || strcmp(text, "0") == 0) &&
	    number <= 100)
		return (struct window_end){
		    .kind = END_AT_SHARE, .share = number / 100};
	if (parse_time(text, &time))
		return (struct window_end){.kind = END_AT_TIME, .time = time};
	if (strchr(text, ':') == NULL && !g_str_has_suffix(text, "signal"))
		fail(
		    "--window=%s: '%s' is not an event's name, a share from 0%% to 100%%, or a time such as 1.5s or 200ms",
		    window, text);
	return (struct window_end){
	    .kind = END_AT_NAME, .name = g_intern_string(text)};
}

void
argument_window(const char *text, struct window_end ends[2])
{
	const char *dots = strstr(text, "..");
	g_autofree char *first = NULL;

	if (dots == NULL)
		fail(
		    "--window=%s: expected A..B, such as 40%%..50%% or 1.5s..; either end may be empty",
		    text);
	first = g_strndup(text, dots - text);
	ends[0] = window_end_of(text, first);
	ends[1] = window_end_of(text, dots + 2);
	if (ends[0].kind == ends[1].kind &&
	    (ends[0].share > ends[1].share || ends[0].time > ends[1].time))
		fail("--window=%s: it ends before it starts", text);
}
