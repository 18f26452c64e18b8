/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gcogen/model/gcogen-load-private.h>

/* Replaces the model's rows for each of @queries. It puts itself in the model's `search` field, until
 * the queries are over. Call these on the thread's own stack. */
void gcogen_search_start (GcogenListModel *model, GcogenGenerator *queries, GcogenElementFunc func,
                          gpointer data, GDestroyNotify destroy);

/* Closes the queries, if the model has any. */
void gcogen_search_end (GcogenListModel *model);

/* The same for a model that is being disposed of, perhaps by a garbage collector. */
void gcogen_search_dispose (GcogenListModel *model);
