/*
 * mtcc and mtc++. Clang reads the command line and lists its jobs (listing.c),
 * and mtcc runs them (run.c), with the pass inside each job that makes code
 * (compile.c) and the runtime added to the link (link.c).
 */
#include <stdlib.h>

#include "base/cleanup.h"
#include "base/files.h"
#include "link/link.h"
#include "run.h"

int
main(G_GNUC_UNUSED int argc, char **argv)
{
	const struct options *options;

	files_reserve_standard();
	cleanup_install();
	options = options_read(argv);
	if (options->print_libs) {
		link_print_libraries(options);
		return EXIT_SUCCESS;
	}
	return run_command(options);
}
