#include "state/ordering.h"

struct ordering ordering;
