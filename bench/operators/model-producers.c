/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "model-producers.h"

typedef struct
{
  GObject **objects;
  gsize n;
  gsize i;
} Loop;

static GcogenStep
produce_objects (GcogenCoroutine *co, gpointer state)
{
  Loop *loop = state;

  GCOGEN_BEGIN (co);
  for (; loop->i < loop->n; loop->i++)
    GCOGEN_YIELD_OBJECT (co, loop->objects[loop->i]);
  GCOGEN_END (co);
}

GcogenGenerator *
objects_new (GObject **objects, gsize n)
{
  Loop loop = { objects, n, 0 };

  return gcogen_generator_new (G_TYPE_OBJECT, NULL, GCOGEN_FRAME (produce_objects, &loop, NULL));
}

static GcogenStep
produce_rows (GcogenCoroutine *co, gpointer state)
{
  Loop *loop = state;

  GCOGEN_BEGIN (co);
  for (; loop->i < loop->n; loop->i++)
    GCOGEN_YIELD_TAKE_STRING (co, g_strdup_printf ("Row %zu", loop->i));
  GCOGEN_END (co);
}

GcogenGenerator *
rows_new (gsize n)
{
  Loop loop = { NULL, n, 0 };

  return gcogen_generator_new (G_TYPE_STRING, NULL, GCOGEN_FRAME (produce_rows, &loop, NULL));
}
