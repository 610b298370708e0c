/* Describes the executable and the libraries whose traced code has run. */
#ifndef RECORD_MODULES_H
#define RECORD_MODULES_H

/*
 * Writes the module that holds an address, unless it was the last one written.
 * The recording must be locked.
 */
void modules_describe(const void *address);

/* Call it when the output changes. */
void modules_forget(void);

#endif
