#include "cli/mistakes.h"

#include <elf.h>
#include <glib.h>
#include <stdio.h>
#include <string.h>

#include "base/message.h"

const struct command *
command_named(const struct command *const *commands, const char *name)
{
	while (*commands != NULL && strcmp((*commands)->name, name) != 0)
		commands++;
	return *commands;
}

/* Whether one letter was added, dropped or changed, or two were swapped. */
static bool
is_typo_of(const char *word, const char *name)
{
	while (*word != '\0' && *word == *name)
		word++, name++;
	if (*word == '\0' || *name == '\0')
		return strlen(word) + strlen(name) <= 1;
	return strcmp(word + 1, name) == 0 || strcmp(word, name + 1) == 0 ||
	    strcmp(word + 1, name + 1) == 0 ||
	    (word[0] == name[1] && word[1] == name[0] &&
		strcmp(word + 2, name + 2) == 0);
}

void
refuse_command(const struct command *const *commands, const char *word)
{
	for (; *commands != NULL; commands++)
		if (is_typo_of(word, (*commands)->name))
			fail(
			    "'%s' is neither a command nor a trace; did you mean '%s'?",
			    word, (*commands)->name);
	fail("'%s' is neither a command nor a trace; see 'mttrace --help'",
	    word);
}

static bool
is_program(const char *path)
{
	char start[SELFMAG] = {0};
	FILE *file = g_file_test(path, G_FILE_TEST_IS_REGULAR) &&
		g_file_test(path, G_FILE_TEST_IS_EXECUTABLE) ?
	    fopen(path, "re") :
	    NULL;
	bool has_start =
	    file != NULL && fread(start, sizeof(start), 1, file) == 1;

	if (file != NULL)
		fclose(file);
	return has_start &&
	    (memcmp(start, ELFMAG, SELFMAG) == 0 ||
		memcmp(start, "#!", 2) == 0);
}

void
check_operand(const struct command *const *commands,
    const struct command *command, const char *operand)
{
	if (is_program(operand))
		fail(
		    "%s is a program, not a trace; to run it, put '--' before it",
		    operand);
	if (command_named(commands, operand) != NULL &&
	    command_named(commands, command->name) != command &&
	    !g_file_test(operand, G_FILE_TEST_EXISTS))
		fail("the command must come first, as in 'mttrace %s OPTIONS'",
		    operand);
}
