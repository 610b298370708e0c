/*
 * ccache sees neither MTCC_FLAGS nor what a rules file holds. It does hash the
 * preprocessor's output, so two line markers are added to that. One carries a
 * digest of the options. The other names a file that mentions the time, which
 * keeps ccache from answering later without running the preprocessor.
 */
#include <stdlib.h>
#include <string.h>

#include "base/files.h"
#include "base/words.h"
#include "command/job.h"
#include "compile/ccache.h"

/*
 * ccache sets this variable for the compiler that it runs, so its presence
 * shows that ccache is the caller.
 */
#define CCACHE_VARIABLE "CCACHE_DISABLE"

static void
digest_text(GChecksum *digest, const char *text)
{
	g_checksum_update(digest, (const guchar *)text, strlen(text) + 1);
}

/* ccache checks the driver's file for changes, but not the pass's. */
static void
digest_pass(GChecksum *digest)
{
	g_autoptr(GString) pass = file_read(installed_path("mtcc/pass.so"));

	g_checksum_update(digest, (const guchar *)pass->str, pass->len);
}

static const char *
options_digest(const struct options *options)
{
	GChecksum *digest = g_checksum_new(G_CHECKSUM_MD5);

	digest_pass(digest);
	digest_text(digest,
	    g_strdup_printf("%d %d %d", options->logging, options->explain,
		options->stands_by));
	for (unsigned i = 0; i < options->trace_lists->len; i++)
		digest_text(digest, word_at(options->trace_lists, i));
	for (unsigned i = 0; i < options->rule_texts->len; i++) {
		const struct rule_text *rules = options->rule_texts->pdata[i];

		digest_text(digest, rules->origin);
		digest_text(digest, rules->text->str);
	}
	return g_checksum_get_string(digest);
}

void
ccache_declare_options(const struct options *options, const GPtrArray *job)
{
	if (getenv(CCACHE_VARIABLE) == NULL || !words_have(job, "-E") ||
	    words_find(job, LIST("-P", "-dM")) != 0 || job_output(job) == NULL)
		return;
	file_append(job_output(job),
	    g_strdup_printf("# 1 \"<mtcc %s>\"\n# 1 \"%s\"\n",
		options_digest(options), installed_path("mtcc/ccache-marker")));
}
