/* mttrace export: the trace in another tool's format. */
#include <unistd.h>

#include "base/message.h"
#include "cli/argument.h"
#include "cli/cache_options.h"
#include "cli/command.h"
#include "export/export.h"
#include "export/parquet/parquet.h"

enum target {
	TO_PERFETTO,
	TO_FOLDED,
	TO_CALLGRIND,
	TO_PARQUET,
	TO_LACKEY,
	TO_DIN,
	TO_BIN
};

static const char *const target_names[] = {
    "perfetto", "folded", "callgrind", "parquet", "lackey", "din", "bin", NULL};

#define TARGET_LIST "perfetto, folded, callgrind, parquet, lackey, din, bin"

static const char *const weight_names[] = {[FLAME_ACCESSES] = "accesses",
    [FLAME_NANOSECONDS] = "time",
    [FLAME_CALLS] = "calls",
    [FLAME_MISSES] = "misses",
    NULL};

static struct {
	const char *to, *weight, *kinds, *split, *caches[CACHE_LEVELS];
} given;

struct choice {
	enum target target;
	enum flame_unit weight; /* If it was given. */
	unsigned kinds;
	uint64_t split;
	struct cache_geometry geometry[CACHE_LEVELS];
};

static void
check_applies(
    const char *value, const char *option, bool applies, const char *targets)
{
	if (value != NULL && !applies)
		fail("--%s is only for --to=%s", option, targets);
}

static struct choice
choice_from_options(void)
{
	struct choice choice = {0};

	if (given.to == NULL)
		fail("export needs --to=FORMAT, one of " TARGET_LIST);
	choice.target = argument_word("to", given.to, target_names);
	bool is_binary = choice.target == TO_PARQUET || choice.target == TO_BIN;

	choice.kinds =
	    choice.target == TO_PARQUET ? NAMED_KINDS : MT_WANT_ACCESSES;
	check_applies(
	    given.weight, "weight", choice.target == TO_FOLDED, "folded");
	check_applies(given.kinds, "kind", is_binary, "parquet or bin");
	check_applies(given.split, "split", choice.target >= TO_LACKEY,
	    "lackey, din or bin");
	if (given.weight != NULL)
		choice.weight =
		    argument_word("weight", given.weight, weight_names);
	for (int level = 0; level < CACHE_LEVELS; level++)
		check_applies(given.caches[level], "l1, --l2 or --llc",
		    choice.target == TO_CALLGRIND ||
			choice.weight == FLAME_MISSES,
		    "callgrind, or folded with --weight=misses");
	argument_caches(given.caches, choice.geometry);
	if (given.kinds != NULL)
		choice.kinds = argument_kinds("kind", given.kinds);
	if (given.split != NULL) {
		choice.split = argument_size("split", given.split);
		if (__builtin_popcountll(choice.split) != 1)
			fail("--split=%s: expected a power of two, such as 64",
			    given.split);
	}
	if (is_binary && isatty(STDOUT_FILENO))
		fail("--to=%s is not for a terminal; give -o FILE", given.to);
	return choice;
}

static void
run_folded(struct session *session, const struct choice *choice)
{
	static const unsigned needs[] = {[FLAME_ACCESSES] = MT_TRACE_MEM,
	    [FLAME_NANOSECONDS] = MT_TRACE_TIME,
	    [FLAME_CALLS] = MT_TRACE_CALL,
	    [FLAME_MISSES] = MT_TRACE_MEM};
	enum flame_unit weight = choice->weight;

	if (given.weight == NULL)
		weight = session->program->kinds & MT_TRACE_TIME ?
		    FLAME_NANOSECONDS :
		    flame_unit(session->program);
	if (!export_folded(session, weight, choice->geometry))
		session_explain_empty(session, "stacks", needs[weight]);
	else if (given.weight == NULL && weight != FLAME_NANOSECONDS)
		notice(
		    "the weights are %s; for time, rebuild with --mt-trace=+time",
		    weight_names[weight]);
}

static void
run_records(struct session *session, enum record_format format,
    const struct choice *choice)
{
	if (!export_records(session, format, choice->kinds, choice->split))
		session_explain_empty(session,
		    given.kinds != NULL ? "such events" : "accesses",
		    trace_kinds_for(choice->kinds));
}

/* The others make two passes, or must begin with a list of all the sites. */
static bool
needs_one_pass(enum target target)
{
	return target == TO_FOLDED || target == TO_PARQUET ||
	    target == TO_LACKEY || target == TO_DIN;
}

static int
run_export(const struct request *request)
{
	struct choice choice = choice_from_options();
	struct session *session = needs_one_pass(choice.target) ?
	    session_open_for_one_pass(request) :
	    session_open(request);

	if (given.kinds == NULL)
		choice.kinds &= default_kinds(session->program);
	switch (choice.target) {
	case TO_PERFETTO:
		if (!export_perfetto(session))
			session_explain_empty(session, "calls", MT_TRACE_TIME);
		break;
	case TO_FOLDED:
		run_folded(session, &choice);
		break;
	case TO_CALLGRIND:
		if (!export_callgrind(session, choice.geometry))
			session_explain_empty(
			    session, "costs", MT_TRACE_CALL | MT_TRACE_COUNTS);
		break;
	case TO_PARQUET:
		if (!export_parquet(session, choice.kinds))
			session_explain_empty(session, "such events",
			    trace_kinds_for(choice.kinds));
		break;
	case TO_LACKEY:
		run_records(session, RECORDS_LACKEY, &choice);
		break;
	case TO_DIN:
		run_records(session, RECORDS_DIN, &choice);
		break;
	case TO_BIN:
		run_records(session, RECORDS_BIN, &choice);
		break;
	}
	session_close(session);
	return 0;
}

const struct command export_command = {
    .name = "export",
    .summary = "The trace in another tool's format.",
    .options = (const struct command_option[]){{"to", "FORMAT", TARGET_LIST,
						   &given.to},
	{"weight", "UNIT", "of folded stacks: time, accesses, calls or misses",
	    &given.weight},
	{"split", "BYTES", "cut accesses at multiples of this, such as 64",
	    &given.split},
	{"kind", "LIST",
	    "the events of parquet (default all) or bin (load,store)",
	    &given.kinds},
	CACHE_OPTIONS(given.caches), {0}},
    .run = run_export,
};
