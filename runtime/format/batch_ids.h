/* What the reader tells mttrace about a batch, beyond <mttrace.h>. */
#ifndef FORMAT_BATCH_IDS_H
#define FORMAT_BATCH_IDS_H

#include "mttrace.h"

/* The mt_event_id() of each event, which lasts as long as the batch. */
const uint64_t *mt_batch_ids(const struct mt_batch *);

#endif
