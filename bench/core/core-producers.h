/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "bench-ints.h"
#include "bench-owned.h"
#include <gcogen/gcogen.h>

typedef struct
{
  int end;
  int next;
} Count;

typedef struct
{
  Count count;
  const int *array;
} Spans;

typedef struct
{
  const BenchNode *node;
} Walk;

/* The state is a Count. */
GcogenStep count_frame (GcogenCoroutine *co, gpointer state);
GcogenStep span_frame (GcogenCoroutine *co, gpointer state);

/* The data is the number of ints, as a pointer. */
gboolean count_fiber (GcogenCoroutine *co, gpointer user_data, GError **error);

/* The state is a Walk. */
GcogenStep walk_frame (GcogenCoroutine *co, gpointer state);

/* It walks bench_tree_root(). */
gboolean walk_fiber (GcogenCoroutine *co, gpointer user_data, GError **error);

/* The state is a pointer to a generator. */
GcogenStep delegate_frame (GcogenCoroutine *co, gpointer state);

/* The short strings. A frame's state is a Count, and a fiber's data is their number. */
GcogenStep give_strings_frame (GcogenCoroutine *co, gpointer state);
gboolean give_strings_fiber (GcogenCoroutine *co, gpointer user_data, GError **error);
gboolean lend_strings_fiber (GcogenCoroutine *co, gpointer user_data, GError **error);

/* Each takes @ints, and passes it through a filter and a map. */
GcogenGenerator *filter_and_map_raw (GcogenGenerator *ints);
GcogenGenerator *filter_and_map_values (GcogenGenerator *ints);
