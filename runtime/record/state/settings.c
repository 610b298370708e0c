#include "state/settings.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include "base/host.h"
#include "base/sys.h"
#include "base/text.h"
#include "size.h"

#define DEFAULT_PATTERN "%e.%p.mtt"
#define DEFAULT_LEAK_SCAN (16 * MIB)

struct settings settings;

/* An empty variable counts as unset. */
static const char *
variable(char **environment, const char *name)
{
	for (; environment != NULL && *environment != NULL; environment++) {
		const char *rest = text_after(*environment, name);

		if (rest != NULL && *rest == '=')
			return rest[1] == '\0' ? NULL : rest + 1;
	}
	return NULL;
}

static void
read_size(char **environment, const char *name, uint64_t *size)
{
	const char *value = variable(environment, name);

	if (value != NULL && !size_parse(value, size))
		print_warning(name, "=", value,
		    " is ignored: give a size such as 500M or 2G, or 0 for none");
}

static void
read_start(const char *value)
{
	settings.starts_paused = value != NULL && text_equals(value, "paused");
	if (value != NULL && !settings.starts_paused)
		print_warning("MTCC_START=", value,
		    " is ignored: give \"paused\", or leave it unset");
}

/* Reads a share such as 5% or 0.05. Returns millionths, or 0 if it is bad. */
static uint64_t
parse_share(const char *at)
{
	uint64_t share = 0, scale = SAMPLE_WHOLE;

	for (; *at >= '0' && *at <= '9' && share <= UINT32_MAX; at++)
		share = share * 10 + (*at - '0') * scale;
	if (*at == '.')
		for (at++; *at >= '0' && *at <= '9'; at++)
			share += (*at - '0') * (scale /= 10);
	if (text_equals(at, "%"))
		return share <= 100 * SAMPLE_WHOLE ? share / 100 : 0;
	return *at == '\0' && share < SAMPLE_WHOLE ? share : 0;
}

static void
read_sample(const char *value)
{
	uint64_t share = value == NULL ? SAMPLE_WHOLE : parse_share(value);

	if (share == 0)
		print_warning("MTCC_SAMPLE=", value,
		    " is ignored: give a share from 0.0001% to 100%, such as 5%");
	settings.has_share = value != NULL && share != 0;
	settings.sample = share % SAMPLE_WHOLE;
}

static void
read_live_path(const char *value)
{
	struct text path = TEXT_IN(settings.live_path);

	if (value != NULL && settings.ring == 0)
		text_add(&path, value);
}

static bool
escapes_are_known(const char *at)
{
	for (; *at != '\0'; at++) {
		if (*at != '%')
			continue;
		at++;
		if (*at != 'e' && *at != 'p' && *at != 'h' && *at != '%')
			return false;
	}
	return true;
}

static void
read_pattern(const char *value)
{
	struct text pattern = TEXT_IN(settings.pattern);

	if (value != NULL && !escapes_are_known(value))
		print_warning("MTCC_OUT=", value,
		    " has a % that is not %e, %p, %h or %%; it is kept as it is");
	text_add(&pattern, value == NULL ? DEFAULT_PATTERN : value);
	if (SYSCALL(SYS_getcwd, settings.directory, PATH_MAX) < 0 ||
	    settings.directory[0] != '/')
		settings.directory[0] = '\0';
}

/* A process that outlives its budget's file has the limit to itself. */
static void
read_budget(const char *path)
{
	struct stat file = {0};
	long fd, address;

	if (path == NULL ||
	    (fd = SYSCALL(SYS_openat, AT_FDCWD, path,
		 O_RDWR | O_CLOEXEC | O_NOCTTY)) < 0)
		return;
	SYSCALL(SYS_fstat, fd, &file);
	address = file.st_size != sizeof(*settings.spent) ?
	    -1 :
	    SYSCALL(SYS_mmap, NULL, file.st_size, PROT_READ | PROT_WRITE,
		MAP_SHARED, fd);
	if (address > 0)
		settings.spent = (void *)address;
	SYSCALL(SYS_close, fd);
}

static const char *
last_part(const char *path)
{
	const char *part = path;

	for (; *path != '\0'; path++)
		if (*path == '/')
			part = path + 1;
	return part;
}

static void
read_command(const struct launch *launch)
{
	struct text name = TEXT_IN(settings.name);
	struct text command = TEXT_IN(settings.command);
	char **words = launch->arguments;
	const char *own =
	    words != NULL && *words != NULL ? last_part(*words) : "";

	if (*own == '\0' && launch->path != NULL)
		own = last_part(launch->path);
	/*
	 * A login shell's name starts with a dash, which would make the trace's
	 * name look like an option.
	 */
	while (*own == '-')
		own++;
	text_add(&name, *own == '\0' ? "program" : own);
	for (; words != NULL && *words != NULL && !command.overflowed;
	    words++) {
		if (words != launch->arguments)
			text_add_char(&command, ' ');
		text_add(&command, *words);
	}
}

/* The programs that Autoconf, CMake and Meson try a compiler with. */
static bool
is_probe(const char *name)
{
	return text_after(name, "conftest") != NULL ||
	    text_after(name, "cmTC_") != NULL ||
	    text_after(name, "sanitycheck") != NULL;
}

static bool
preloads_valgrind(const char *libraries)
{
	for (; libraries != NULL && *libraries != '\0'; libraries++)
		if (text_after(libraries, "/vgpreload_") != NULL)
			return true;
	return false;
}

void
settings_read(void)
{
	struct launch launch = host_launch();
	char **environment = launch.environment;
	const char *out = variable(environment, "MTCC_OUT");

	warnings_bind();
	read_command(&launch);
	settings.is_privileged = launch.is_privileged;
	settings.stack_start = (uintptr_t)launch.stack_start;
	settings.is_off = launch.is_privileged || is_probe(settings.name) ||
	    (out != NULL &&
		(text_equals(out, "off") || text_equals(out, "/dev/null")));
	if (settings.is_off)
		return;
	settings.limit = FILE_DEFAULT_LIMIT;
	settings.is_under_valgrind =
	    preloads_valgrind(variable(environment, "LD_PRELOAD"));
	read_pattern(out);
	read_size(environment, "MTCC_LIMIT", &settings.limit);
	read_size(environment, "MTCC_RING", &settings.ring);
	settings.leak_scan = DEFAULT_LEAK_SCAN;
	read_size(environment, "MTCC_LEAKS", &settings.leak_scan);
	read_start(variable(environment, "MTCC_START"));
	read_sample(variable(environment, "MTCC_SAMPLE"));
	read_live_path(variable(environment, "MTCC_LIVE"));
	read_budget(variable(environment, "MTCC_BUDGET"));
}
