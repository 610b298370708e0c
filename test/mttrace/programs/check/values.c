/* Uninitialised values, and the harmless copies that resemble them. */
#include <fcntl.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <time.h>
#include <unistd.h>

#include "scene.h"

struct options {
	char mode;
	long limit;
	int level, verbose;
	unsigned is_ready : 1, is_late : 1;
};

APART static void
act(void)
{
	sink++;
}

APART static struct options *
new_options(void)
{
	struct options *options = malloc(sizeof(*options));

	options->mode = 'r';
	options->limit = 1;
	options->level = 2;
	if (!wrong)
		options->verbose = 0;
	keep(options);
	return options;
}

APART static void
maybe_set(int *result)
{
	if (!wrong)
		*result = 0;
}

APART static int
verbosity(const struct options *options)
{
	return options->verbose;
}

APART static void
act_if(int condition)
{
	if (condition) /* unset_argument */
		act();
}

SCENE(unset_member, "uninitialised")
{
	struct options *options = new_options();

	if (options->verbose) /* unset_member */
		act();
	free(options);
}

SCENE(unset_local, "uninitialised")
{
	int value;

	maybe_set(&value);
	if (value > 3) /* unset_local */
		act();
}

SCENE(unset_register, "uninitialised")
{
	int value;

	if (!wrong)
		value = sink;
	act();
	if (value > 3) /* unset_register */
		act();
}

SCENE(unset_element, "uninitialised")
{
	int items[10], sum = 0;

	for (int i = 0; i < 10 - wrong; i++)
		items[i] = i;
	keep(items);
	for (int i = 0; i < 10; i++)
		sum += items[i];
	if (sum == 45) /* unset_element */
		act();
}

SCENE(unset_copied, "uninitialised")
{
	struct options *options = new_options(), first = *options, second;

	keep(&first);
	free(options);
	memcpy(&second, &first, sizeof(second));
	keep(&second);
	if (second.verbose) /* unset_copied */
		act();
}

SCENE(unset_result, "uninitialised")
{
	struct options *options = new_options();

	if (verbosity(options) == 7) /* unset_result */
		act();
	free(options);
}

SCENE(unset_argument, "uninitialised")
{
	struct options *options = new_options();

	act_if(options->verbose);
	free(options);
}

SCENE(unset_index, "uninitialised")
{
	static int table[4];
	struct options *options = new_options();

	keep(table);
	sink = table[options->verbose & 3]; /* unset_index */
	free(options);
}

SCENE(unset_switch, "uninitialised")
{
	struct options *options = new_options();

	switch (options->verbose) { /* unset_switch */
	case 1:
		act();
		break;
	case 5:
		keep(options);
		break;
	default:
		break;
	}
	free(options);
}

SCENE(unset_double, "uninitialised")
{
	double *values = malloc(2 * sizeof(*values));

	values[0] = 1;
	values[!wrong] = 2;
	keep(values);
	if (values[0] * values[1] > 1.5) /* unset_double */
		act();
	free(values);
}

SCENE(unset_after_realloc, "uninitialised")
{
	int *few = calloc(4, sizeof(*few)), *items;

	keep(few);
	items = realloc(few, 400 * sizeof(*items));
	keep(items);
	if (items[3 + wrong]) /* unset_after_realloc */
		act();
	free(items);
}

SCENE(unset_bit_field, "uninitialised")
{
	struct options *options = new_options();

	options->is_ready = 1;
	keep(options);
	if (wrong ? options->is_late : options->is_ready) /* unset_bit_field */
		act();
	free(options);
}

SCENE(unset_flags, "uninitialised")
{
	struct options *options = new_options();

	if ((options->verbose | options->level) & 4) /* unset_flags */
		act();
	free(options);
}

SCENE(unset_string, "uninitialised")
{
	char *name = calloc(1, 32);

	keep(name);
	free(name);
	name = malloc(32);
	memcpy(name, "abcd", 5 - wrong);
	keep(name);
	sink = strlen(name); /* unset_string */
	free(name);
}

SCENE(unset_written, "uninitialised")
{
	char packet[16];
	int fd = open("/dev/null", O_WRONLY);

	memset(packet, 0, 16 - 4 * wrong);
	sink = write(fd, packet, sizeof(packet)); /* unset_written */
	close(fd);
}

SCENE(unset_printed, "uninitialised")
{
	struct options *options = new_options();

	printf("%d\n", options->verbose); /* unset_printed */
	free(options);
}

SCENE(unset_short_read, "uninitialised")
{
	char bytes[8];
	int fd = open("/dev/zero", O_RDONLY);

	sink = read(fd, bytes, 8 - wrong);
	close(fd);
	if (bytes[7]) /* unset_short_read */
		act();
}

SCENE(unset_by_sscanf, "uninitialised")
{
	int first, second;

	sink = sscanf(wrong ? "1 x" : "1 2", "%d %d", &first, &second);
	if (first + second == 3) /* unset_by_sscanf */
		act();
}

static int
compare(const void *a, const void *b)
{
	return *(const int *)a - *(const int *)b;
}

/* Libraries fill what they are given, and leave the rest alone. */
SCENE(unset_after_library, "uninitialised")
{
	struct options *options = new_options();
	int items[] = {3, 1, 2};
	struct utsname names;
	struct stat status;
	struct tm parts;
	time_t now;

	time(&now);
	gmtime_r(&now, &parts);
	qsort(items, 3, sizeof(*items), compare);
	if (uname(&names) == 0 && stat("/", &status) == 0 &&
	    names.sysname[0] == 'L' && parts.tm_year > 0 && status.st_mode)
		act();
	if (options->verbose) /* unset_after_library */
		act();
	free(options);
}

SCENE(unset_variable_length, "uninitialised")
{
	int count = 4 + sink, items[count];

	for (int i = wrong; i < count; i++)
		items[i] = i;
	keep(items);
	if (items[0]) /* unset_variable_length */
		act();
}
