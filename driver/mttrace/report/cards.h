/* Builds the findings that the page leads with. Each is shown as a card. */
#ifndef REPORT_CARDS_H
#define REPORT_CARDS_H

#include "input/session.h"
#include "output/table.h"

#define MAX_LINKS 4 /* On one card. */

enum severity { SEVERITY_ERROR, SEVERITY_ADVICE, SEVERITY_FACT };

struct card {
	enum severity severity;
	const char *topic;
	double share; /* Of the run that was examined. */
	GString *title;
	GString *detail; /* Text that opens on request; it may stay empty. */
	struct table *places; /* See card_link(). */
	GArray *linked;	      /* A copy of the position of each. */
	char *command;	      /* The one that tells more. */
};

struct cards {
	struct session *session;
	GPtrArray *all;
	struct table *omissions;
	double share; /* Of the run, that the next cards are drawn from. */
};

struct cards *cards_new(struct session *);
void cards_free(struct cards *);

/* `command` is the words after "mttrace" that tell more, without the traces. */
struct card *cards_add(
    struct cards *, enum severity, const char *topic, const char *command);

/* Adds a link to the source, unless `at` is NULL or the card has that one. */
void card_link(struct card *, const char *label, const struct mt_position *at);

/* Whether it links to a line with this label, or with any if that is NULL. */
bool card_has_link(
    const struct card *, const char *label, const struct mt_position *at);

/* Says that something was not looked for. `command` may be NULL. */
__attribute__((format(printf, 3, 4))) void cards_omit(
    struct cards *, const char *command, const char *format, ...);

/* Appends the cards as a JSON array, the most severe first. */
void cards_json(GString *, struct cards *);

#endif
