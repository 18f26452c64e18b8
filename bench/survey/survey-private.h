/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The rest of the survey's library, which only C can use. */

#pragma once

#include "../harness/bench.h"
#include "survey.h"

#include <string.h>

struct _SurveyItem
{
  GObject parent_instance;
  int number;
};

/* Each type that a consumer meets: a name, the C type, the GType, and the number that *e carries. */
#define SURVEY_EACH_TYPE(X)                                                                        \
  X (int, int, G_TYPE_INT, *e)                                                                     \
  X (string, char *, G_TYPE_STRING, strlen (*e))                                                   \
  X (object, SurveyItem *, survey_item_get_type (), (*e)->number)                                  \
  X (struct, SurveyPage, survey_page_get_type (), e->number)                                       \
  X (int64, gint64, G_TYPE_INT64, *e)                                                              \
  X (view, GcogenView, GCOGEN_TYPE_VIEW, e->length)                                                \
  X (bytes, GBytes *, G_TYPE_BYTES, g_bytes_get_size (*e))                                         \
  X (chunk, GcogenChunk *, GCOGEN_TYPE_CHUNK, gcogen_chunk_get_length (*e))

extern GType survey_type;
extern gpointer survey_pool;

GcogenBuffer *survey_make_buffer (void);

/* Starts @iter on the source, which is a frame, a fiber or a thread, with no object. */
void survey_start (GcogenIter *iter, guint n);

/* Chooses the source. survey_prepare() makes its input, untimed, before runs of @n elements. */
void survey_choose_source (const char *name);
void survey_prepare (guint n);

/* Finds a row of a table whose rows begin with a name. */
#define SURVEY_FIND(table, name) survey_find ((table), G_N_ELEMENTS (table), sizeof *(table), name)
gconstpointer survey_find (gconstpointer table, gsize n_rows, gsize row_size, const char *name);
