/*
 * Clang writes its entries for a compilation database while it lists its jobs,
 * so they would include mtcc's -fdriver-only. They are therefore written to a
 * temporary place, and copied to the user's without that option.
 */
#ifndef MTCC_DATABASE_H
#define MTCC_DATABASE_H

#include "command/options.h"

#define DRY_RUN "-fdriver-only"

struct database {
	const char *path, *private_path; /* NULL if none is asked for. */
	bool is_directory;
};

/* Returns a copy of clang's command that writes to the private place. */
GPtrArray *database_redirect(struct database *, const struct options *);
void database_finish(const struct database *);

/* Puts the user's path back in a command line that clang has quoted. */
void database_restore_path(const struct database *, GString *line);

#endif
