/* Logs what a library call does that its caller cannot tell in advance. */
#include <stddef.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/socket.h>
#include <wchar.h>

#include "entry/append.h"
#include "state/thread.h"

/* One conversion of a format. */
struct conversion {
	char letter; /* 0 at the end, or if the rest cannot be followed. */
	char length; /* As in the format, with H for hh and L for ll. */
	size_t width, precision;
	unsigned stars;
	bool has_precision, precision_is_star, allocates;
};

static bool
is_among(char c, const char *set)
{
	while (*set != '\0' && *set != c)
		set++;
	return *set != '\0';
}

static void
log_range(enum mt_kind kind, const void *start, size_t size)
{
	if (start != NULL && size != 0)
		log_event(kind, start, size, true);
}

static const char *
read_numbers(const char *at, struct conversion *next)
{
	for (; is_among(*at, "0123456789 #'*+-.I"); at++) {
		size_t *number =
		    next->has_precision ? &next->precision : &next->width;

		if (*at >= '0' && *at <= '9')
			*number = *number * 10 + (*at - '0');
		next->stars += *at == '*';
		next->precision_is_star |= *at == '*' && next->has_precision;
		next->has_precision |= *at == '.';
	}
	return at;
}

/* What follows the first `mark` in a text, or else the text's end. */
static const char *
skip_past(const char *text, char mark)
{
	while (*text != '\0' && *text != mark)
		text++;
	return text + (*text != '\0');
}

static struct conversion
next_conversion(const char **format, bool scans)
{
	struct conversion next = {0};
	const char *at = skip_past(*format, '%');

	at = read_numbers(at, &next);
	next.allocates = scans && *at == 'm';
	for (at += next.allocates; is_among(*at, "hlLqjzZt"); at++)
		next.length = next.length == 'h'     ? 'H' :
		    next.length == 'l' || *at == 'q' ? 'L' :
						       *at;
	next.letter = *at != '$' ? *at : 0;
	at += next.letter != 0;
	if (next.letter == '[') {
		at += *at == '^';
		at = skip_past(at + (*at == ']'), ']');
	}
	*format = at;
	return next;
}

static size_t
integer_size(char length)
{
	if (length == 'H' || length == 'h')
		return length == 'H' ? sizeof(char) : sizeof(short);
	return length == 0 ? sizeof(int) : sizeof(long);
}

/* Takes a conversion's argument. Returns false if its type is not known. */
static bool
log_printed_argument(const struct conversion *next, size_t limit, va_list *list)
{
	if (next->letter == 's' && next->length == 0) {
		const char *text = va_arg(*list, const char *);

		log_range(MT_LOAD, text, __mtcc_string_size(text, limit));
		/* NOLINTNEXTLINE(bugprone-branch-clone): the types differ. */
	} else if (is_among(next->letter, "aAeEfFgG") && next->length == 'L') {
		(void)va_arg(*list, long double);
	} else if (is_among(next->letter, "aAeEfFgG")) {
		(void)va_arg(*list, double);
	} else if (is_among(next->letter, "bBcCdinopsSuxX")) {
		(void)va_arg(*list, long);
	} else {
		return is_among(next->letter, "%m");
	}
	return true;
}

static void
log_printed(const char *format, va_list *list)
{
	struct conversion next;
	size_t limit;

	if (format == NULL || recording.is_paused)
		return;
	do {
		next = next_conversion(&format, false);
		limit = next.has_precision ? next.precision : SIZE_MAX;
		for (unsigned n = 0; next.letter != 0 && n < next.stars; n++) {
			int number = va_arg(*list, int);

			if (next.precision_is_star)
				limit = number < 0 ? SIZE_MAX : (size_t)number;
		}
	} while (log_printed_argument(&next, limit, list));
}

EXPORT void
__mtcc_log_printed(const char *format, ...)
{
	va_list list;

	va_start(list, format);
	log_printed(format, &list);
	va_end(list);
}

EXPORT void
__mtcc_log_printed_list(const char *format, va_list given)
{
	va_list list;

	va_copy(list, given);
	log_printed(format, &list);
	va_end(list);
}

static size_t
scanned_size(const struct conversion *next, const void *place)
{
	bool is_wide = next->length == 'l' || is_among(next->letter, "CS");

	if (is_among(next->letter, "cC"))
		return MAX(next->width, 1) * (is_wide ? sizeof(wchar_t) : 1);
	if (is_among(next->letter, "sS["))
		return is_wide ? __mtcc_measure_wide(place) :
				 __mtcc_string_size(place, SIZE_MAX);
	if (is_among(next->letter, "aAeEfFgG") && next->length != 0)
		return next->length == 'l' ? sizeof(double) :
					     sizeof(long double);
	return next->letter == 'p' ? sizeof(void *) :
				     integer_size(next->length);
}

/* `result` counts the conversions that were stored, except those of %n. */
EXPORT void
__mtcc_log_scanned(int result, const char *format, ...)
{
	struct conversion next;
	va_list list;

	va_start(list, format);
	while ((next = next_conversion(&format, true)).letter != 0) {
		if (next.letter == '%' || next.stars != 0)
			continue;
		if (next.letter != 'n' && result-- <= 0)
			break;
		void *place = va_arg(list, void *);

		if (next.allocates) {
			log_range(MT_STORE, place, sizeof(void *));
			place = *(void **)place;
		}
		log_range(MT_STORE, place, scanned_size(&next, place));
	}
	va_end(list);
}

EXPORT void
__mtcc_log_vectors(
    long result, const void *vectors, size_t count, size_t is_write)
{
	const struct iovec *each = vectors;

	for (; result > 0 && count > 0; count--, each++) {
		size_t size = MIN(each->iov_len, (size_t)result);

		log_range(is_write ? MT_STORE : MT_LOAD, each->iov_base, size);
		result -= (long)size;
	}
}

EXPORT void
__mtcc_log_message(long result, const void *message, size_t is_write)
{
	const struct msghdr *header = message;

	if (result > 0)
		__mtcc_log_vectors(
		    result, header->msg_iov, header->msg_iovlen, is_write);
}

/* Returns the length of the path, or 0. */
static size_t
find_path(unsigned descriptor, char *path, size_t size)
{
	char link[32] = "/proc/self/fd/";
	size_t end = sizeof("/proc/self/fd/");

	for (unsigned rest = descriptor; rest >= 10; rest /= 10)
		end++;
	do
		link[--end] = (char)('0' + descriptor % 10);
	while ((descriptor /= 10) != 0);
	long length = SYSCALL(SYS_readlinkat, -1, link, path, size);

	return MAX(length, 0);
}

EXPORT void
__mtcc_log_mapping(int flags, int descriptor)
{
	struct __attribute__((packed)) {
		struct log_event event;
		char path[LOG_LABEL_MAX - sizeof(struct log_event)];
	} record;
	size_t length = 0;

	if ((flags & (MAP_ANONYMOUS | MAP_SHARED)) == MAP_ANONYMOUS)
		return;
	if (!(flags & MAP_ANONYMOUS) && descriptor >= 0)
		length =
		    find_path(descriptor, record.path, sizeof(record.path) - 1);
	record.path[length++] = '\0';
	record.event = (struct log_event){
	    {TAG_RECORD, RECORD_EVENT,
		sizeof(record.event) - sizeof(record.event.head) + length},
	    .kind = MT_REGION, .code = (flags & MAP_SHARED) != 0};
	log_append(&record, sizeof(record.event) + length, false);
}
