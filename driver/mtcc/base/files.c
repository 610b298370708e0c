#include <sys/mman.h>
#include <sys/stat.h>

#include <err.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/files.h"

static bool
is_standard_stream(const char *path)
{
	return strcmp(path, "-") == 0;
}

static void
write_text(const char *path, const char *mode, const char *text, size_t size)
{
	FILE *file = is_standard_stream(path) ? stdout : fopen(path, mode);

	if (file == NULL || fwrite(text, 1, size, file) != size ||
	    (file == stdout ? fflush(file) : fclose(file)) != 0)
		err(EXIT_FAILURE, "%s", path);
}

int
memfile_new(void)
{
	int memfile = memfd_create("mtcc", 0);

	if (memfile == -1)
		err(EXIT_FAILURE, "cannot make a file in memory");
	return memfile;
}

int
memfile_holding(const GString *text)
{
	int memfile = memfile_new();

	write_text(memfile_path(memfile), "w", text->str, text->len);
	return memfile;
}

const char *
memfile_path(int memfile)
{
	return g_strdup_printf("/proc/self/fd/%d", memfile);
}

bool
memfile_is_empty(int memfile)
{
	struct stat status;

	return fstat(memfile, &status) == 0 && status.st_size == 0;
}

GString *
memfile_read(int memfile)
{
	return file_read(memfile_path(memfile));
}

void
memfile_print(int memfile)
{
	g_autoptr(GString) text = memfile_read(memfile);

	fwrite(text->str, 1, text->len, stderr);
}

void
files_reserve_standard(void)
{
	for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++) {
		if (fcntl(fd, F_GETFD) == -1 && open("/dev/null", O_RDWR) == -1)
			err(EXIT_FAILURE, "/dev/null");
	}
}

GString *
file_read(const char *path)
{
	FILE *file = is_standard_stream(path) ? stdin : fopen(path, "r");
	GString *text = g_string_new(NULL);
	char block[1 << 16];
	size_t size;

	if (file == NULL)
		err(EXIT_FAILURE, "%s", path);
	while ((size = fread(block, 1, sizeof(block), file)) > 0)
		g_string_append_len(text, block, size);
	if (ferror(file))
		err(EXIT_FAILURE, "%s", path);
	if (file != stdin)
		fclose(file);
	return text;
}

void
file_append(const char *path, const char *text)
{
	write_text(path, "a", text, strlen(text));
}

bool
file_is_regular(const char *path)
{
	struct stat status;

	return path != NULL && !is_standard_stream(path) &&
	    stat(path, &status) == 0 && S_ISREG(status.st_mode);
}

bool
file_is_replaceable(const char *path)
{
	struct stat status;

	return path != NULL && !is_standard_stream(path) &&
	    (lstat(path, &status) != 0 || S_ISREG(status.st_mode));
}

void
file_remove_output(const char *path)
{
	struct stat status;

	/* A link, such as /dev/stdout, leads to a file that is not ours. */
	if (file_is_regular(path) && lstat(path, &status) == 0 &&
	    !S_ISLNK(status.st_mode))
		unlink(path);
}

const char *
installed_path(const char *name)
{
	g_autofree char *self = realpath("/proc/self/exe", NULL);
	g_autofree char *path = NULL;

	if (self == NULL)
		err(EXIT_FAILURE, "/proc/self/exe");
	path = g_build_filename(self, "..", "..", "lib", name, NULL);
	return g_canonicalize_filename(path, NULL);
}
