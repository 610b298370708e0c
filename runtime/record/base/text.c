#include "base/text.h"

#include <errno.h>
#include <sys/uio.h>
#include <unistd.h>

#include "base/sys.h"

enum { LINE_MAX_SIZE = 1024 };

static struct stat standard_error;
static bool is_bound;

struct text
text_in(char *array, size_t size)
{
	*array = '\0';
	return (struct text){.at = array, .last = array + size - 1};
}

void
text_add_char(struct text *text, char c)
{
	if (text->at == text->last) {
		text->overflowed = true;
		return;
	}
	*text->at++ = c;
	*text->at = '\0';
}

void
text_add(struct text *text, const char *string)
{
	for (; *string != '\0' && !text->overflowed; string++)
		text_add_char(text, *string);
}

void
text_add_number(struct text *text, uint64_t number)
{
	if (number >= 10)
		text_add_number(text, number / 10);
	text_add_char(text, '0' + number % 10);
}

const char *
text_after(const char *string, const char *prefix)
{
	for (; *prefix != '\0'; prefix++, string++)
		if (*string != *prefix)
			return NULL;
	return string;
}

bool
text_equals(const char *one, const char *other)
{
	const char *rest = text_after(one, other);

	return rest != NULL && *rest == '\0';
}

void
warnings_bind(void)
{
	SYSCALL(SYS_fstat, STDERR_FILENO, &standard_error);
	is_bound = true;
}

void
print_warning_parts(const char *const *parts)
{
	char line[LINE_MAX_SIZE];
	struct text text = TEXT_IN(line);
	uint64_t mask;

	if (is_bound && !sys_is_same_file(STDERR_FILENO, &standard_error))
		return;
	text_add(&text, "mtcc: ");
	for (; *parts != NULL; parts++)
		for (const char *c = *parts; *c != '\0'; c++)
			text_add_char(&text, (uint8_t)*c < ' ' ? '?' : *c);
	*text.at++ = '\n';
	mask = sys_block_signals();
	sys_write(STDERR_FILENO, &(struct iovec){line, text.at - line}, 1, -1);
	sys_restore_signals(mask);
}

const char *
text_of_error(long result)
{
	static const struct {
		int number;
		const char *text;
	} errors[] = {
	    {EACCES, "permission denied"},
	    {EPERM, "permission denied"},
	    {EDQUOT, "the disk quota is used up"},
	    {EFBIG, "the file size limit is reached"},
	    {EISDIR, "it is a directory"},
	    {EMFILE, "too many files are open"},
	    {ENFILE, "too many files are open"},
	    {ENAMETOOLONG, "the name is too long"},
	    {ENODEV, "it is not a regular file that can be mapped"},
	    {ENOENT, "no such directory"},
	    {ENOTDIR, "no such directory"},
	    {ENOMEM, "out of memory"},
	    {ENOSPC, "the disk is nearly full"},
	    {EOVERFLOW, "there are too many functions"},
	    {EROFS, "the file system is read-only"},
	    {ESTALE, "it was moved or cut short while in use"},
	};

	for (size_t i = 0; i < sizeof(errors) / sizeof(*errors); i++)
		if (errors[i].number == -result)
			return errors[i].text;
	return "input/output error";
}
