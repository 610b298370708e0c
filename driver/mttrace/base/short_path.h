/*
 * Shortens absolute paths for people to read. CSV and JSON keep whole paths.
 * Any thread may call these.
 */
#ifndef BASE_SHORT_PATH_H
#define BASE_SHORT_PATH_H

/* Notes a file that others must not be confused with. */
void short_path_note(const char *path);

/*
 * The path from the current directory, if the file is under it. Otherwise the
 * fewest last components that no other noted file ends with. A relative path
 * only loses a leading "./". The result is never freed.
 */
const char *short_path(const char *);

#endif
