/* The commands that an answer suggests, ready to paste in a shell. */
#ifndef OUTPUT_NEXT_COMMAND_H
#define OUTPUT_NEXT_COMMAND_H

#include "analysis/flow/totals.h"
#include "output/answer.h"

/* Appends a space and the word, which is quoted only if a shell needs that. */
void text_shell_word(GString *, const char *word);

/* Appends the filters that were given, each after a space. */
void text_filters(GString *, const struct request *);

/*
 * Appends what names the same run again, after a space: the traces, the program
 * or the process. It appends nothing if the request was for the newest trace.
 */
void text_operands(GString *, const struct request *);

/* Adds the questions that are worth asking of a run, each with its command. */
void answer_suggestions(
    struct answer *, const struct session *, const struct totals *);

#endif
