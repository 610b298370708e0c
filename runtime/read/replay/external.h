/* Tells the calls that enter untraced code from those that do not. */
#ifndef READ_EXTERNAL_H
#define READ_EXTERNAL_H

#include "replay/stream.h"

/*
 * Adds MT_EXTERNAL if the call that a frame has just made leaves traced code.
 * The stream's log must be at the end of the calling group.
 */
void stream_add_external(struct stream *, const struct frame *);

#endif
