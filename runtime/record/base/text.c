#include "base/text.h"

#include <errno.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>

#include "base/sys.h"

enum { LINE_MAX_SIZE = 1024 };

static struct {
	bool is_known;
	dev_t device;
	ino_t inode;
} standard_error;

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

static struct stat
standard_error_now(void)
{
	struct stat file = {0};

	SYSCALL(SYS_fstat, STDERR_FILENO, &file);
	return file;
}

void
complaints_bind(void)
{
	struct stat file = standard_error_now();

	standard_error.device = file.st_dev;
	standard_error.inode = file.st_ino;
	standard_error.is_known = true;
}

static bool
standard_error_was_replaced(void)
{
	struct stat file = standard_error_now();

	return standard_error.is_known &&
	    (file.st_dev != standard_error.device ||
		file.st_ino != standard_error.inode);
}

void
complain_of(const char *const *parts)
{
	char line[LINE_MAX_SIZE];
	struct text text = TEXT_IN(line);
	uint64_t mask;

	if (standard_error_was_replaced())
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
	switch (-result) {
	case EACCES:
	case EPERM:
		return "permission denied";
	case EDQUOT:
		return "the disk quota is used up";
	case EFBIG:
		return "the file size limit is reached";
	case EISDIR:
		return "it is a directory";
	case EMFILE:
	case ENFILE:
		return "too many files are open";
	case ENAMETOOLONG:
		return "the name is too long";
	case ENODEV:
		return "it is not a regular file that can be mapped";
	case ENOENT:
	case ENOTDIR:
		return "no such directory";
	case ENOMEM:
		return "out of memory";
	case ENOSPC:
		return "the disk is nearly full";
	case EOVERFLOW:
		return "there are too many functions";
	case EROFS:
		return "the file system is read-only";
	case ESTALE:
		return "it was moved or cut short while in use";
	default:
		return "input/output error";
	}
}
