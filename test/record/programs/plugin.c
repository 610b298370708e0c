/* A library with one function, which -DNAME names. */
#include "../work.h"

WORKER(NAME)
