/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "survey-private.h"

/* Makes the source, and puts an operator on it. */
typedef GcogenGenerator *(*SurveyChain) (guint n);

/* If @is_raw, an operator that has a raw form is used in that. */
SurveyChain survey_choose_operator (const char *name, gboolean is_raw);
