/* The process's side of the page that control.h describes. */
#ifndef RECORD_CONTROL_PAGE_H
#define RECORD_CONTROL_PAGE_H

#include "base/sys.h"
#include "control.h"

/* It is ordinary memory until it is shared. */
extern EXPORT union control_memory {
	_Alignas(ARCH_PAGE_MAX) struct control control;
} __mtcc_switches;

#define control_page (&__mtcc_switches.control)

#define SWITCH_SET(name, value) \
	__atomic_store_n(&control_page->switches.name, value, __ATOMIC_SEQ_CST)

/* Lets the process's owner attach the page. The recording must be locked. */
void control_page_share(void);

/* Gives the child of a fork a page of its own, with the same switches. */
void control_page_leave_parent(void);

#endif
