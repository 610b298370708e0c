/*
 * Checks that each row's arguments agree with its signature, and prints those
 * of the names on standard input that have no row. A name may be followed by a
 * space and another, and is then printed only if that other one has a row.
 */
#include <stdio.h>
#include <string.h>

#include <glib.h>

#include "libc/libc_table.h"

static void
expect_type(const struct libc_function *row, int argument, char letter)
{
	size_t at = argument == LIBC_RESULT ? 0 : argument + 1;

	if (argument != 0 &&
	    (at >= strlen(row->signature) || row->signature[at] != letter))
		g_error("%s: argument %d is not '%c'", row->names, argument,
		    letter);
}

static void
check_range(const struct libc_function *row, const struct libc_range *range)
{
	bool counts = range->measure == LIBC_GIVEN ||
	    range->measure == LIBC_ON_SUCCESS ||
	    range->measure == LIBC_RETURNED || range->measure == LIBC_VECTORS ||
	    range->measure == LIBC_MATCHED_BYTES;

	expect_type(row, range->pointer, 'p');
	expect_type(row, range->a, counts ? 'i' : 'p');
	expect_type(row, range->b, 'i');
}

static void
check_row(const struct libc_function *row)
{
	for (int i = 0; i < LIBC_RANGES_MAX; i++)
		check_range(row, &row->ranges[i]);
	expect_type(row, row->prints, 'p');
	expect_type(row, row->scans, 'p');
	expect_type(row, row->block.old, 'p');
	expect_type(row, row->block.old_size, 'i');
	expect_type(row, row->block.size, 'i');
	expect_type(row, row->block.count, 'i');
	expect_type(row, row->block.file, 'i');
}

int
main(void)
{
	char line[BUFSIZ];

	for (size_t i = 0; libc_parts[i] != NULL; i++)
		for (size_t n = 0; libc_parts[i][n].names != NULL; n++)
			check_row(&libc_parts[i][n]);
	g_assert_true(libc_find("__pread64_chk") == libc_find("pread"));
	g_assert_true(libc_find("__printf_chk") != libc_find("printf"));
	g_assert_true(libc_find("modff64") == libc_find("modf"));
	g_assert_null(libc_find("memset64"));
	g_assert_null(libc_find("wait_unlocked"));
	while (fgets(line, sizeof(line), stdin) != NULL) {
		char *other = g_strchomp(line);
		const char *name = strsep(&other, " ");

		if (libc_find(name) == NULL &&
		    (other == NULL || libc_find(other) != NULL))
			puts(name);
	}
	return 0;
}
