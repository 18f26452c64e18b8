/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "worker-operators.h"

/* One run, which returns its checksum. */
typedef guint64 (*SurveyRun) (SurveyChain chain, guint n);

typedef struct
{
  const char *name;
  SurveyRun run;
  const char *scheduler; /* of the task that it runs in: "main", a plugin, or NULL for no task */
} SurveyConsumer;

/* The elements that the consumer will get are of @type. */
const SurveyConsumer *survey_choose_consumer (const char *name, gboolean is_inline, GType type);
