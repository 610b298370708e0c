/* The library's interface: options, and the stages in order. */
#include <stdlib.h>
#include <string.h>

#include "kinds.h"
#include "mtpass.h"
#include "record/record.h"
#include "rules.h"

struct mtpass {
	unsigned kinds;
	enum mtpass_logging logging;
	struct rules *rules;
	GString *error;
};

struct mtpass *
mtpass_new(void)
{
	struct mtpass *pass = g_new(struct mtpass, 1);

	*pass = (struct mtpass){
	    .kinds = KINDS_DEFAULT,
	    .rules = rules_new(),
	    .error = g_string_new(""),
	};
	return pass;
}

void
mtpass_free(struct mtpass *pass)
{
	rules_free(pass->rules);
	g_string_free(pass->error, true);
	g_free(pass);
}

const char *
mtpass_error(const struct mtpass *pass)
{
	return pass->error->str;
}

bool
mtpass_set_trace(struct mtpass *pass, const char *list)
{
	return kinds_parse(
	    list, &pass->kinds, g_string_truncate(pass->error, 0));
}

void
mtpass_set_logging(struct mtpass *pass, enum mtpass_logging logging)
{
	pass->logging = logging;
}

bool
mtpass_add_rules(
    struct mtpass *pass, const char *origin, const char *text, size_t size)
{
	return rules_parse(
	    pass->rules, origin, text, size, g_string_truncate(pass->error, 0));
}

static bool
records(const struct mtpass *pass)
{
	return (pass->kinds & ~MT_TRACE_PC) != 0 ||
	    rules_add_recording(pass->rules);
}

bool
mtpass_has_work(const struct mtpass *pass)
{
	return records(pass);
}

bool
mtpass_has_early_work(const struct mtpass *pass)
{
	(void)pass;
	return false;
}

bool
mtpass_run_early(struct mtpass *pass, LLVMModuleRef module)
{
	(void)pass;
	(void)module;
	return true;
}

bool
mtpass_supports(const char *triple)
{
	return g_str_has_prefix(triple, "x86_64-") &&
	    (g_str_has_suffix(triple, "-linux-gnu") ||
		g_str_has_suffix(triple, "-linux"));
}

bool
mtpass_run(struct mtpass *pass, LLVMModuleRef module)
{
	struct ir ir;
	bool done = true;

	if (!mtpass_supports(LLVMGetTarget(module)))
		return true;
	ir_init(&ir, module);
	struct positions *positions = positions_new(module);

	if (records(pass))
		done = record_module(&ir, positions,
		    &(struct record_options){
			pass->kinds, pass->logging, pass->rules},
		    g_string_truncate(pass->error, 0));
	rules_forget_positions(pass->rules);
	positions_free(positions);
	ir_dispose(&ir);
	return done;
}

char *
mtpass_explain(const struct mtpass *pass)
{
	g_autoptr(GString) lines = g_string_new("");

	rules_explain(pass->rules, lines);
	return strdup(lines->str);
}
