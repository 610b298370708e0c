#include "debug/terminal/terminal.h"

#include <errno.h>
#include <histedit.h>
#include <locale.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/output_file.h"
#include "base/text.h"
#include "debug/console/interpreter.h"
#include "debug/console/reports.h"

#define PROMPT "(mttrace) "
#define HISTORY_LINES 1000
#define COMPLETIONS_SHOWN 100
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

/* The signal handler and libedit's callbacks have no argument to carry it. */
static struct console *console;

/* Names come from the trace, so control characters in them become escapes. */
static void
write_safely(FILE *file, char *text)
{
	g_autoptr(GString) safe = g_string_new(NULL);

	while (*text != '\0') {
		size_t length = strcspn(text, "\t\n");
		char end = text[length];

		text[length] = '\0';
		text_plain(safe, text);
		if (end != '\0')
			g_string_append_c(safe, end);
		text += length + (end != '\0');
	}
	fputs(safe->str, file);
	fflush(file);
}

static void
flush_output(struct console *self)
{
	write_safely(stdout, self->out->str);
	g_string_truncate(self->out, 0);
	output_check();
}

static void
run_line(const char *line)
{
	g_autoptr(GError) error = NULL;

	console_run(console, line, &error);
	flush_output(console);
	if (error != NULL) {
		write_safely(stderr, error->message);
		fputc('\n', stderr);
	}
}

static void
run_script(void)
{
	g_autofree char *line = NULL;
	size_t capacity = 0;

	while (!console->has_quit && getline(&line, &capacity, stdin) != -1)
		run_line(line +
		    (g_str_has_prefix(line, BYTE_ORDER_MARK) ?
			    strlen(BYTE_ORDER_MARK) :
			    0));
}

static char *
prompt(EditLine *editor)
{
	(void)editor;
	return PROMPT;
}

static void
list_completions(const GPtrArray *words)
{
	g_string_append_c(console->out, '\n');
	for (unsigned i = 0; i < MIN(words->len, COMPLETIONS_SHOWN); i++)
		g_string_append_printf(
		    console->out, "%s  ", (char *)words->pdata[i]);
	g_string_append(
	    console->out, words->len > COMPLETIONS_SHOWN ? "...\n" : "\n");
	flush_output(console);
}

/* Inserts what all the completions begin with, or else lists them. */
static unsigned char
complete(EditLine *editor, int key)
{
	const LineInfo *info = el_line(editor);
	g_autofree char *line =
	    g_strndup(info->buffer, info->cursor - info->buffer);
	size_t start, length;
	g_autoptr(GPtrArray) words = console_complete(console, line, &start);

	(void)key;
	if (words->len == 0)
		return CC_REFRESH_BEEP;
	char *first = words->pdata[0], *last = words->pdata[words->len - 1];

	for (length = 0;
	    first[length] != '\0' && first[length] == last[length];)
		length++;
	if (length <= strlen(line + start) && words->len > 1) {
		list_completions(words);
		return CC_REDISPLAY;
	}
	first[length] = '\0';
	el_insertstr(editor, first + MIN(strlen(line + start), length));
	if (words->len == 1 && start == 0)
		el_insertstr(editor, " ");
	return CC_REFRESH;
}

static void
interrupt(int number)
{
	(void)number;
	console->debugger->timeline->is_interrupted = true;
}

static EditLine *
open_editor(History *lines)
{
	EditLine *editor = el_init("mttrace", stdin, stdout, stderr);

	history(lines, &(HistEvent){0}, H_SETSIZE, HISTORY_LINES);
	history(lines, &(HistEvent){0}, H_SETUNIQUE, 1);
	el_set(editor, EL_EDITOR, "emacs");
	el_set(editor, EL_SIGNAL, 1);
	el_set(editor, EL_PROMPT, prompt);
	el_set(editor, EL_HIST, history, lines);
	el_set(editor, EL_ADDFN, "complete", "Complete a word", complete);
	el_set(editor, EL_BIND, "^I", "complete", NULL);
	el_set(editor, EL_BIND, "^R", "em-inc-search-prev", NULL);
	el_source(editor, NULL);
	return editor;
}

static void
run_interactively(void)
{
	History *lines = history_init();
	EditLine *editor = (setlocale(LC_CTYPE, ""), open_editor(lines));
	struct sigaction old;
	int count;

	sigaction(SIGINT, &(struct sigaction){.sa_handler = interrupt}, &old);
	while (!console->has_quit) {
		const char *typed = el_gets(editor, &count);

		if (typed == NULL) {
			console->has_quit = count != -1 || errno != EINTR;
			putchar('\n');
			continue;
		}
		g_autofree char *line = g_strstrip(g_strdup(typed));
		g_autofree char *repeat = g_strdup(console->repeat);

		if (*line != '\0')
			history(lines, &(HistEvent){0}, H_ENTER, line);
		run_line(*line == '\0' && repeat != NULL ? repeat : line);
	}
	sigaction(SIGINT, &old, NULL);
	el_end(editor);
	history_end(lines);
}

void
terminal_run(struct debugger *debugger)
{
	console = console_new(debugger);
	console->flush = flush_output;
	console_greet(console);
	flush_output(console);
	if (isatty(STDIN_FILENO) && isatty(STDOUT_FILENO))
		run_interactively();
	else
		run_script();
	console_free(console);
}
