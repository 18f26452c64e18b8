/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "model-producers.h"

typedef struct
{
  GObject **objects;
  gsize n;
  gsize i;
  char text[RANDOM_ROW_SIZE];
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

const char *
random_row (gsize i, char *text)
{
  /* Each step can be undone, so no two rows are the same. */
  guint64 bits = (i + 1) * G_GUINT64_CONSTANT (0x9e3779b97f4a7c15);

  bits = (bits ^ bits >> 31) * G_GUINT64_CONSTANT (0xd6e8feb86659fd93);
  for (int j = 0; j < RANDOM_ROW_SIZE - 1; j++, bits <<= 4)
    text[j] = (char) ('a' + (bits >> 60));
  text[RANDOM_ROW_SIZE - 1] = '\0';
  return text;
}

static GcogenStep
produce_rows (GcogenCoroutine *co, gpointer state)
{
  Loop *loop = state;

  GCOGEN_BEGIN (co);
  for (; loop->i < loop->n; loop->i++)
    GCOGEN_YIELD_STRING (co, random_row (loop->i, loop->text));
  GCOGEN_END (co);
}

GcogenGenerator *
random_rows_new (gsize start, gsize end)
{
  Loop loop = { NULL, end, start };

  return gcogen_generator_new (G_TYPE_STRING, NULL, GCOGEN_FRAME (produce_rows, &loop, NULL));
}
