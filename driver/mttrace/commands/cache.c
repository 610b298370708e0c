/* mttrace cache: where do the cache misses fall? */
#include "base/message.h"
#include "cli/cache_options.h"
#include "cli/command.h"
#include "output/advice.h"
#include "output/answer.h"
#include "output/costs/cache_table.h"
#include "state/instructions.h"

static struct {
	const char *by, *library_lines, *geometries[CACHE_LEVELS];
	const char *prefetcher, *tlb, *invalidate, *causes, *mpki;
} given;

static const struct command_option options[] = {
    {"by", "LIST", "line (default), function, object, field, caller or stack",
	&given.by},
    {"library-lines", NULL, "in text, keep the lines of system headers as rows",
	&given.library_lines},
    CACHE_OPTIONS(given.geometries),
    {"prefetcher", NULL, "add a stride prefetcher", &given.prefetcher},
    {"tlb", "ENTRIES,WAYS,PAGE", "add a TLB, such as 64,4,4K", &given.tlb},
    {"invalidate", NULL, "let a store take its line from other threads",
	&given.invalidate},
    {"causes", NULL, "split misses into first touch, capacity and conflict",
	&given.causes},
    {"mpki", NULL, "count instructions, and give misses for each thousand",
	&given.mpki},
    {0}};

static void
answer_and_free(struct answer *answer, const char *key, struct table *table)
{
	answer_whole_table(answer, key, NULL, table);
	table_free(table);
}

static void
print_answer(const struct request *request, const struct cache_view *view,
    const struct misses *misses)
{
	g_autoptr(GArray) rows = misses_rows(misses, view->keys);
	struct table *table = cache_row_table(view, rows);
	struct answer *answer = answer_begin(request);

	answer_and_free(answer, "levels", cache_level_table(view));
	if (view->extras.has_causes && request->format == FORMAT_TEXT)
		answer_and_free(answer, "causes", cache_cause_table(view));
	if (view->extras.tlb.size != 0) {
		struct table *tlb = cache_tlb_table(view);

		answer_facts(answer, tlb);
		table_free(tlb);
	}
	answer_table(answer, "rows", NULL, table);
	answer_end(answer);
	table_free(table);
}

static void
advise(const struct session *session, const struct cache_view *view,
    const struct object_map *objects)
{
	if (view->total.accesses[MT_LOAD] + view->total.accesses[MT_STORE] ==
	    0) {
		session_explain_empty(session, "accesses", MT_TRACE_MEM);
		return;
	}
	if ((view->keys & MISS_BY_DATA) != 0) {
		advise_on_objects(session->program);
		advise_on_coverage(session->program, objects, "misses");
	}
	if ((view->keys & MISS_BY_FIELD) != 0)
		advise_on_fields(session->program);
}

static struct cache_view
view_from_options(
    const struct request *request, struct cache_geometry *geometry)
{
	struct cache_view view = {.geometry = geometry,
	    .keys =
		given.by != NULL ? argument_miss_keys(given.by) : MISS_BY_LINE,
	    .extras = {.has_prefetcher = given.prefetcher != NULL,
		.has_invalidation = given.invalidate != NULL,
		.has_causes = given.causes != NULL}};

	if (request->format == FORMAT_TEXT && view.keys & MISS_BY_CODE &&
	    given.library_lines == NULL)
		view.keys |= MISS_IN_OWN_CODE;
	argument_caches(given.geometries, geometry);
	if (given.tlb != NULL)
		view.extras.tlb = argument_tlb(given.tlb);
	return view;
}

static uint64_t
count_instructions(struct session *session)
{
	g_autofree uint64_t *tally = NULL;

	if (!instructions_are_known(session->program)) {
		notice(
		    "this trace cannot count instructions; rebuild with this mtcc, and with `branch` in --mt-trace");
		return 0;
	}
	tally = session_tally(session);
	return instructions_total(session, tally);
}

static int
run(const struct request *request)
{
	struct cache_geometry geometry[CACHE_LEVELS];
	struct cache_view view = view_from_options(request, geometry);
	struct session *session = given.mpki != NULL ?
	    session_open_for_pass_and_tally(request) :
	    session_open_for_one_pass(request);
	struct misses *misses = misses_new_with_extras(
	    session->program, geometry, &view.extras, view.keys);

	analysis_run(session, misses_analysis(misses));
	view.program = session->program;
	view.total = misses_total(misses);
	if (given.mpki != NULL)
		view.instructions = count_instructions(session);
	print_answer(request, &view, misses);
	advise(session, &view, misses_analysis(misses)->objects);
	misses_free(misses);
	session_close(session);
	return 0;
}

const struct command cache_command = {.name = "cache",
    .summary = "Which lines, functions, objects or fields miss the cache?",
    .options = options,
    .formats = FORMATS_TABLE,
    .top = DEFAULT_TOP,
    .run = run};
