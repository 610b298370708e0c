/*
 * libstdc++ relinks the nodes of its trees and lists in untraced code. For code
 * that was built with `state`, this logs the nodes that it may have changed.
 */
#ifndef RECORD_NODES_H
#define RECORD_NODES_H

#include "abi_state.h"

/* The node may be corrupt, as may any that it leads to. */
void nodes_log(const void *node, enum abi_extent);

#endif
