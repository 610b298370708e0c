/* Looks into the classes of libstdc++ that hold, or point to, one other value.
 */
#ifndef DEBUG_WRAPPERS_H
#define DEBUG_WRAPPERS_H

#include "debug/expression/value.h"

/* Each of these returns false, and changes nothing, for another type. */

/* Replaces a std::unique_ptr or a std::shared_ptr by its pointer. */
bool smart_pointer_unwrap(struct target *, struct value *);

/* The same, for those and for iterators. */
bool pointer_unwrap(struct target *, struct value *);

/* Replaces a std::stack, std::queue or std::priority_queue by its container. */
bool adaptor_unwrap(struct target *, struct value *);

#endif
