/* mttrace layout: how should the structures be arranged? */
#include "base/message.h"
#include "cli/cache_options.h"
#include "cli/command.h"
#include "output/answer.h"
#include "output/costs/layout_tables.h"
#include "output/costs/layout_text.h"

static struct {
	const char *type, *order, *geometries[CACHE_LEVELS];
} given;

static const struct command_option options[] = {
    {"type", "GLOB", "these structures, in place of those that miss most",
	&given.type},
    {"try", "TYPE:A,B,C", "predict the misses with the members in this order",
	&given.order},
    CACHE_OPTIONS(given.geometries), {0}};

static void
take_order(struct layout_question *question, const char *text)
{
	const char *colon = strrchr(text, ':');
	g_autofree char *type =
	    colon != NULL ? g_strndup(text, colon - text) : NULL;

	if (colon == NULL || colon == text || colon[-1] == ':' ||
	    colon[1] == '\0')
		fail(
		    "--try=%s: expected a type and its members, as in --try=entry:key,next,text",
		    text);
	question->types = g_intern_string(type);
	question->order = g_strsplit(colon + 1, ",", 0);
	for (char **name = question->order; *name != NULL; name++)
		g_strstrip(*name);
}

static void
print_structure(struct answer *answer, const struct layout_advice *all,
    const struct structure_advice *advice)
{
	struct table *table = member_table(all, advice);
	g_autoptr(GString) text = g_string_new(NULL);

	text_structure_heading(text, all, advice);
	answer_whole_table(answer, "members", text->str, table);
	text_structure_advice(g_string_truncate(text, 0), all, advice);
	answer_lines(answer, text->str);
	table_free(table);
}

static void
print_answer(const struct request *request, const struct layout_advice *advice)
{
	struct answer *answer = answer_begin(request);

	if (request->format == FORMAT_TEXT) {
		for (size_t n = 0;
		    n < MIN(advice->structures->len, request->top); n++)
			print_structure(
			    answer, advice, advice->structures->pdata[n]);
		answer_beyond_top(answer, advice->structures->len);
	} else {
		struct table *table = layout_table(advice);

		answer_table(answer, "rows", NULL, table);
		table_free(table);
	}
	answer_end(answer);
}

static void
explain_empty(const struct session *session, const struct layout_advice *advice,
    const char *types)
{
	if (advice->accesses == 0)
		session_explain_empty(session, "accesses", MT_TRACE_MEM);
	else if (types != NULL)
		notice(
		    "no structure that matches '%s' was accessed; 'mttrace objects' lists those that were, in code built with -g",
		    types);
	else
		notice(
		    "nothing is worth changing: no structure of yours was accessed, or the program needs rebuilding with -g");
}

static int
run(const struct request *request)
{
	struct layout_question question = {.types = given.type};
	struct layout_advice *advice;
	struct session *session;

	argument_caches(given.geometries, question.geometry);
	if (given.order != NULL)
		take_order(&question, given.order);
	session = session_open(request);
	advice = layout_advise(session, &question);
	if (advice->error != NULL)
		fail("--try=%s: %s", given.order, advice->error);
	if (advice->structures->len == 0 && given.order != NULL &&
	    advice->accesses != 0)
		fail(
		    "--try=%s: no structure of that name was accessed in code built with -g",
		    given.order);
	print_answer(request, advice);
	if (advice->structures->len == 0)
		explain_empty(session, advice, question.types);
	layout_advice_free(advice);
	g_strfreev(question.order);
	session_close(session);
	return 0;
}

const struct command layout_command = {.name = "layout",
    .summary = "How should the structures be arranged?",
    .options = options,
    .formats = FORMATS_TABLE,
    .top = DEFAULT_TOP,
    .run = run};
