#include "compile/stages.h"
#include "base/words.h"
#include "command/job.h"

static const char *const fat_lto[] = {
    "-ffat-lto-objects", "-flto", "-flto=*", "-flto-unit", NULL};

static const char *const profile_options[] = {"-fdebug-info-for-profiling",
    "-fprofile-instrument=*llvm", "-fprofile-instrument-use*",
    "-fprofile-sample-use=*", "-fmemory-profile-use=*",
    "-fpseudo-probe-for-profiling", NULL};

/* For -fstack-usage clang keeps positions, but writes none into the object. */
bool
stage_wants_debug_info(const GPtrArray *job)
{
	return words_find(
		   job, LIST("-debug-info-kind=*", "-stack-usage-file")) != 0;
}

/*
 * Line tables lack linkage names. Asking for them would change gcov's counts.
 */
static bool
lacks_linkage_names(const GPtrArray *job)
{
	return !words_have(job, "-coverage-*-file=*") &&
	    (words_have(job, "-debug-info-kind=line-*") ||
		!words_have(job, "-debug-info-kind=*"));
}

/* The option that keeps linkage names must not change how LLVM inlines. */
static void
ask_for_linkage_names(GPtrArray *job)
{
	if (words_find(job, profile_options) == 0)
		job_add(job,
		    LIST("-mllvm", "-enable-npm-pgo-inline-deferral=false"));
	job_add(job, LIST("-fdebug-info-for-profiling"));
}

void
stage_keep_positions(GPtrArray *job)
{
	words_drop(job, LIST("-discard-value-names"));
	/* Only for DWARF 5 does clang take the checksums of source files. */
	if (!stage_wants_debug_info(job))
		job_add(job,
		    LIST("-debug-info-kind=line-tables-only",
			"-dwarf-version=5"));
	/* Otherwise a class is described only beside its constructor. */
	if (words_have(job, "-debug-info-kind=constructor") &&
	    g_strcmp0(words_value(job, "-x"), "c") != 0)
		job_add(job, LIST("-debug-info-kind=standalone"));
	if (lacks_linkage_names(job))
		ask_for_linkage_names(job);
}

/* Assignment tracking would hide which alloca a variable is in. */
void
stage_keep_variables(GPtrArray *stage)
{
	if (!job_reads_ir(stage))
		job_add(stage,
		    LIST("-debug-info-kind=standalone",
			"-fexperimental-assignment-tracking=disabled"));
}

/* A fat object's second copy of the code would be one that the pass missed. */
static GPtrArray *
copy_without_fat_lto(GPtrArray *job)
{
	GPtrArray *stage = words_copy(job);

	if (words_have(job, "-ffat-lto-objects") &&
	    !g_str_has_prefix(word_at(job, job_code_action(job)), "-emit-llvm"))
		words_drop(stage, fat_lto);
	return stage;
}

static void
write_ir(GPtrArray *stage, const char *output)
{
	/*
	 * As bitcode, a unit that is split for LTO is two modules, which LLVM-C
	 * cannot read, so it is passed as text.
	 */
	job_set_action(stage,
	    words_have(stage, "-fsplit-lto-unit") ? "-emit-llvm" :
						    "-emit-llvm-bc");
	job_set_output(stage, output);
	words_drop(stage,
	    LIST("-discard-value-names", "-fembed-bitcode=*",
		"-fembed-offload-object=*"));
}

/*
 * Only the first stage writes reports. Only a rerun of the original job may
 * turn a warning into an error, so that a frame enlarged by tracing fails no
 * build.
 */
static void
read_ir(GPtrArray *stage)
{
	job_set_ir_input(stage, "-");
	words_drop(stage,
	    LIST("-Werror", "-Werror=*", "-v", "-verify", "-verify=*",
		"-ftime-trace=*"));
	words_drop_with_values(stage,
	    LIST("-opt-record-file", "-serialize-diagnostic-file",
		"-diagnostic-log-file", "-mlink-bitcode-file",
		"-mlink-builtin-bitcode"));
}

GPtrArray *
stage_front(GPtrArray *job, bool optimise, const char *output)
{
	GPtrArray *stage = copy_without_fat_lto(job);

	write_ir(stage, output);
	if (!job_reads_ir(stage))
		stage_keep_positions(stage);
	if (!optimise)
		job_add(stage, LIST("-disable-llvm-passes"));
	return stage;
}

GPtrArray *
stage_optimiser(GPtrArray *job, const char *output)
{
	GPtrArray *stage = copy_without_fat_lto(job);

	write_ir(stage, output);
	read_ir(stage);
	return stage;
}

/*
 * -disable-llvm-passes would drop the summary that LTO reads. So this stage
 * runs at -O0 instead, which writes the summary and changes no code.
 */
static GPtrArray *
lto_writer(GPtrArray *job)
{
	GPtrArray *stage = words_new(
	    LIST(word_at(job, 0), "-cc1", word_at(job, job_code_action(job)),
		"-triple", words_value(job, "-triple"), "-O0"));

	for (unsigned i = 2; i + 1 < job->len; i++) {
		const char *word = word_at(job, i);

		if (word_matches(word,
			LIST("-flto", "-flto=*", "-f*lto-unit", "-funified-lto",
			    "-fthin-link-bitcode=*", "-discard-value-names",
			    "-disable-llvm-verifier", "-fno-temp-file")))
			words_add(stage, LIST(word));
	}
	words_add(stage, LIST("-o", job_output(job), "-x", "ir", "-"));
	return stage;
}

GPtrArray *
stage_back(GPtrArray *job)
{
	GPtrArray *stage = copy_without_fat_lto(job);

	if (words_have(stage, "-flto=*") &&
	    g_str_has_prefix(word_at(job, job_code_action(job)), "-emit-llvm"))
		return lto_writer(stage);
	read_ir(stage);
	job_add(stage, LIST("-disable-llvm-passes"));
	/*
	 * Upgrading debug information would verify the module again, as the
	 * pass has just done.
	 */
	job_add(stage, LIST("-mllvm", "-disable-auto-upgrade-debug-info"));
	return stage;
}

GPtrArray *
stage_original(GPtrArray *job)
{
	GPtrArray *stage = words_copy(job);

	job_set_output(stage, "/dev/null");
	words_drop(stage, LIST("-fthin-link-bitcode=*"));
	words_drop_with_values(
	    stage, LIST("-split-dwarf-output", "-stack-usage-file"));
	return stage;
}

bool
stage_writes_report(const GPtrArray *job)
{
	return words_have(job, "-opt-record-file");
}
