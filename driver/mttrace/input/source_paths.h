/*
 * Decides which file a position is in. A compiler may spell one file in many
 * ways: through symbolic links, with "..", after a prefix map, or in a #line
 * directive. All the strings here last until exit. Any thread may call these.
 */
#ifndef INPUT_SOURCE_PATHS_H
#define INPUT_SOURCE_PATHS_H

#include "mttrace.h"

/* Has paths under `from` looked for under `to`. Call it before the others. */
void source_map_add(const char *from, const char *to);

/* Notes where a program's files are, to find those that #line names. */
void source_paths_note(const struct mt_program *);

/*
 * The file's real, absolute path, or "" if the position has no file. Two
 * positions are in one file if and only if they get the same pointer.
 */
const char *position_path(const struct mt_position *);

/* What to call the file: the plainest of its spellings that have been seen. */
const char *position_file(const struct mt_position *);

/* Whether it is in a header of the system, the compiler or a library there. */
bool position_is_library(const struct mt_position *);

#endif
