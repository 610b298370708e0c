#ifndef BASE_ADDRESS_RANGE_H
#define BASE_ADDRESS_RANGE_H

#include <stdint.h>

/* Addresses from `first` to `last`, both included. */
struct address_range {
	uint64_t first, last;
};

#endif
