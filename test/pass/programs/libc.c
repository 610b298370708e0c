/*
 * Calls the C library on `watched`. Comments give what each call reads and
 * writes there, as offset/size.
 */
#define _GNU_SOURCE
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/uio.h>
#include <time.h>
#include <unistd.h>

/* NOLINTBEGIN(bugprone-not-null-terminated-result) */

struct {
	char hello[16], help[16], needle[16], number[16], out[64];
	char *end;
} watched = {"hello", "help", "ll", " 42x", "", NULL};

/* The compiler must not know these, or it would fold the calls. */
static volatile size_t zero = 0, two = 2, three = 3, eight = 8;
static volatile long sink;

#define USE(call) (sink = (long)(call))
#define HELLO watched.hello   /* At 0. */
#define HELP watched.help     /* At 16. */
#define NEEDLE watched.needle /* At 32. */
#define NUMBER watched.number /* At 48. */
#define OUT watched.out	      /* At 64. */

static void
measure(void)
{
	USE(strlen(HELLO));		      /* => R0/6 */
	USE(strnlen(HELLO, three));	      /* => R0/3 */
	USE(strnlen(HELLO, eight));	      /* => R0/6 */
	USE(strcmp(HELLO, HELP));	      /* => R0/4 R16/4 */
	USE(strncmp(HELLO, HELP, two));	      /* => R0/2 R16/2 */
	USE(strncmp(HELLO, HELP, zero));      /* Nothing. */
	USE(strcasecmp(HELLO, "HELLO"));      /* => R0/6 */
	USE(memcmp(HELLO, HELP, eight));      /* => R0/8 R16/8 */
	USE(memcmp(HELLO, HELP, three) == 0); /* => R0/3 R16/3 */
}

static void
search(void)
{
	USE(strchr(HELLO, 'l'));		/* => R0/3 */
	USE(strchr(HELLO, 'z'));		/* => R0/6 */
	USE(strrchr(HELLO, 'h'));		/* => R0/6 */
	USE(memchr(HELLO, 'e', eight));		/* => R0/2 */
	USE(memchr(HELLO, 'z', eight));		/* => R0/8 */
	USE(memrchr(HELLO, 'l', eight));	/* => R3/5 */
	USE(strstr(HELLO, NEEDLE));		/* => R32/3 R0/4 */
	USE(strstr(HELP, NEEDLE));		/* => R32/3 R16/5 */
	USE(memmem(HELLO, eight, NEEDLE, two)); /* => R32/2 R0/4 */
	USE(memmem(HELP, eight, NEEDLE, two));	/* => R32/2 R16/8 */
	USE(strcspn(HELLO, NEEDLE));		/* => R32/3 R0/3 */
	USE(strpbrk(HELP, NEEDLE));		/* => R32/3 R16/3 */
}

static void
copy(void)
{
	USE(strcpy(OUT, HELLO));	      /* => R0/6 W64/6 */
	USE(strcat(OUT, HELP));		      /* => R64/6 R16/5 W69/5 */
	USE(strncat(OUT, HELP, two));	      /* => R64/10 R16/2 W73/3 */
	USE(strncpy(OUT, HELP, eight));	      /* => R16/5 W64/8 */
	USE(memccpy(OUT, HELLO, 'e', eight)); /* => R0/2 W64/2 */
	USE(memccpy(OUT, HELLO, 'z', eight)); /* => R0/8 W64/8 */
	USE(strdup(HELP));		      /* => R16/5 */
}

static void
parse(void)
{
	char **volatile nowhere = NULL;

	USE(strtol(NUMBER, &watched.end, 10)); /* => R48/4 W128/8 */
	USE(strtod(HELLO, &watched.end));      /* => R0/1 W128/8 */
	USE(strtoul(NUMBER, nowhere, 10));     /* => R48/4 */
	USE(strtok(OUT, NEEDLE));	       /* => R32/3 R64/3 W66/1 */
	USE(strcpy(OUT, HELLO));	       /* => R0/6 W64/6 */
	USE(strtok_r(
	    OUT, NEEDLE, &watched.end));   /* => R32/3 R64/3 W66/1 W128/8 */
	USE(strsep(&watched.end, NEEDLE)); /* => R32/3 R67/1 W67/1 W128/8 */
	USE(strtok_r(NULL, NEEDLE, &watched.end)); /* => R32/3 R68/2 W128/8 */
}

__attribute__((format(printf, 1, 2))) static void
format_list(const char *format, ...)
{
	va_list list;

	va_start(list, format);
	USE(vsnprintf(OUT, eight, format, list));
	va_end(list);
}

static void
format(void)
{
	USE(sprintf(OUT, "%d%s", 12, HELP));	    /* => R16/5 W64/7 */
	USE(snprintf(OUT, three, "%%%.2s", HELLO)); /* => R0/2 W64/3 */
	USE(snprintf(OUT, zero, "%d", 1));	    /* Nothing. */
	USE(sprintf(OUT, "%*.*s", 7, 3, HELLO));    /* => R0/3 W64/8 */
	USE(asprintf(&watched.end, "<%s>", HELP));  /* => R16/5 W128/8 */
	format_list("%d", 123);			    /* => W64/4 */
}

static void
input(void)
{
	static char text[] = "one\ntwo three";
	FILE *file = fmemopen(text, sizeof(text) - 1, "r");
	int pair[2];

	USE(fgets(OUT, eight, file));	     /* => W64/5 */
	USE(fread(OUT, three, eight, file)); /* => W64/9 */
	USE(fgets(OUT, eight, file));	     /* Nothing: the file has ended. */
	socketpair(AF_UNIX, SOCK_STREAM, 0, pair);
	USE(write(pair[0], "12345", 5));
	USE(read(pair[1], OUT, two));	   /* => W64/2 */
	USE(recv(pair[1], OUT, eight, 0)); /* => W64/3 */
	USE(read(-1, OUT, eight));	   /* Nothing: it fails. */
}

/* NOLINTBEGIN(cert-err34-c) */

static void
output(void)
{
	static const char *volatile unknown_format = "%d%s";
	struct iovec parts[] = {{HELLO, 2}, {HELP, 3}};
	FILE *file = tmpfile();
	size_t size = 0;

	USE(fputs(HELLO, file));			 /* => R0/6 */
	USE(fwrite(HELP, 1, three, file));		 /* => R16/3 */
	USE(fprintf(file, "<%s>", NEEDLE));		 /* => R32/3 */
	USE(fprintf(file, unknown_format, 1, HELP));	 /* => R16/5 */
	USE(write(fileno(file), HELLO, two));		 /* => R0/2 */
	USE(writev(fileno(file), parts, 2));		 /* => R0/2 R16/3 */
	USE(pread(fileno(file), OUT, three, 0));	 /* => W64/3 */
	USE(access(HELP, F_OK));			 /* => R16/5 */
	USE((atoi)(NUMBER));				 /* => R48/4 */
	USE(sscanf(NUMBER, "%d", (int *)OUT));		 /* => R48/5 W64/4 */
	USE(time((time_t *)OUT));			 /* => W64/8 */
	USE(clock_gettime(CLOCK_REALTIME, (void *)OUT)); /* => W64/16 */
	USE(getline(&watched.end, &size, file));	 /* => W128/8 */
}

/* NOLINTEND(cert-err34-c) */
/* NOLINTEND(bugprone-not-null-terminated-result) */

int
main(void)
{
	printf("%p\n", (void *)&watched);
	measure();
	search();
	copy();
	parse();
	format();
	input();
	output();
	return 0;
}
