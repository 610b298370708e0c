/*
 * A command's answer: some tables and notes, printed to stdout in the format
 * that the user chose, as each is given. In JSON the answer is one object. CSV
 * can hold only one table, so it has the one whose key is "rows", or else the
 * facts.
 */
#ifndef OUTPUT_ANSWER_H
#define OUTPUT_ANSWER_H

#include "input/request.h"
#include "output/table.h"

struct answer *answer_begin(const struct request *);
void answer_end(struct answer *);

/* JSON about a sample ends with `sampled`, unless this says that it has one. */
void answer_has_share(struct answer *);

/*
 * Adds a table of one row. Text shows it as a list, and in JSON its cells are
 * members of the answer itself.
 */
void answer_facts(struct answer *, const struct table *);

/* Adds a table. Text shows `heading`, unless it is NULL, and --top rows. */
void answer_table(struct answer *, const char *key, const char *heading,
    const struct table *);

/* Adds a table that --top does not shorten. */
void answer_whole_table(struct answer *, const char *key, const char *heading,
    const struct table *);

/*
 * Prints the table's rows as more of the answer's "rows", and empties it. This
 * is for CSV and JSON of any length. It must be called at least once, and no
 * other part may follow.
 */
void answer_stream(struct answer *, struct table *);

/* Adds whole lines, which only text shows. The caller has escaped them. */
void answer_lines(struct answer *, const char *lines);

/* In text, says how many of `count` paragraphs --top has left out, if any. */
void answer_beyond_top(struct answer *, size_t count);

/* Adds a paragraph of one line, which only text shows. */
__attribute__((format(printf, 2, 3))) void answer_note(
    struct answer *, const char *format, ...);

#endif
