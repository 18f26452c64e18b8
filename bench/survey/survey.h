/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* What the survey's workers share, in every language: the elements, the producers that are written
 * in C, and the dialogue with survey.py. */

#pragma once

#include <gcogen/gcogen.h>

/* Element i carries the number SURVEY_LEAST + i % SURVEY_PERIOD. A string carries it as its length. */
#define SURVEY_LEAST 8
#define SURVEY_PERIOD 64

/* The elements repeat after this many. It is more than a batch, so a batch's objects are distinct. */
#define SURVEY_POOL_SIZE 2048

typedef struct _SurveyPage SurveyPage;

struct _SurveyPage
{
  /*< private >*/
  int number;
  guint8 rest[4092];
};

GType survey_page_get_type (void);
int survey_page_get_number (const SurveyPage *self);

G_DECLARE_FINAL_TYPE (SurveyItem, survey_item, SURVEY, ITEM, GObject)
int survey_item_get_number (SurveyItem *self);

/**
 * survey_set_up:
 * @source: the name of a source
 * @buffer: the name of a buffer, or "-"
 * @type: "int", "string", "object" or "struct"
 */
void survey_set_up (const char *source, const char *buffer, const char *type);

/**
 * survey_make:
 * @n: how many elements
 *
 * Returns: (transfer full): the source that has been set up
 */
GcogenGenerator *survey_make (guint n);

/**
 * survey_begin:
 * @n: (out): the elements in a run
 * @n_runs: (out): how many runs to make
 *
 * Waits for a request, prepares its input, and starts the clocks.
 *
 * Returns: %FALSE if there are no more requests
 */
gboolean survey_begin (guint *n, guint *n_runs);

/**
 * survey_end:
 * @checksum: the sum over all the runs
 *
 * Stops the clocks, and answers the request.
 */
void survey_end (guint64 checksum);
