/*
 * A branch predictor, to estimate which branches a processor gets wrong. The
 * model is described in mttrace-edges(1).
 */
#ifndef ANALYSIS_FLOW_PREDICTOR_H
#define ANALYSIS_FLOW_PREDICTOR_H

#include "analysis/analysis.h"

struct predictor *predictor_new(const struct mt_program *);
void predictor_free(struct predictor *);

struct analysis *predictor_analysis(struct predictor *);

/* By MT_BRANCH site: how often its edge was taken against the prediction. */
const uint64_t *predictor_mistakes(const struct predictor *);

#endif
