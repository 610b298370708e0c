#include "pass/configure.h"

#include <err.h>
#include <stdio.h>

struct mtpass *
pass_configure(const struct options *options)
{
	struct mtpass *pass = mtpass_new();

	mtpass_set_logging(pass, options->logging);
	mtpass_set_standby(pass, options->stands_by);
	for (unsigned i = 0; i < options->trace_lists->len; i++) {
		const char *list = options->trace_lists->pdata[i];

		if (!mtpass_set_trace(pass, list)) {
			warnx("--mt-trace=%s: %s", list, mtpass_error(pass));
			return NULL;
		}
	}
	for (unsigned i = 0; i < options->rule_texts->len; i++) {
		const struct rule_text *rules = options->rule_texts->pdata[i];

		if (!mtpass_add_rules(pass, rules->origin, rules->text->str,
			rules->text->len)) {
			fprintf(stderr, "%s\n", mtpass_error(pass));
			return NULL;
		}
	}
	return pass;
}

void
pass_print_warnings(const struct mtpass *pass, const char *source)
{
	g_auto(GStrv) lines = g_strsplit(mtpass_warnings(pass), "\n", 0);

	for (char **line = lines; *line != NULL && **line != '\0'; line++)
		warnx("warning: %s: %s", source, *line);
}
