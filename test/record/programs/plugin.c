/* A library with one function, which -DNAME names. */
#include "../../lib/programs/work.h"

WORKER(NAME)
