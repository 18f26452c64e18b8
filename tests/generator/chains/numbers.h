/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Each element is a number, as an int or as a string. */

#pragma once

#include <gcogen/gcogen.h>

#include <stdlib.h>

typedef char NumberText[12];

static inline const char *
number_print (NumberText text, int number)
{
  g_snprintf (text, sizeof (NumberText), "%d", number);
  return text;
}

static inline int
number_parse (const char *text)
{
  return (int) strtol (text, NULL, 10);
}

static inline int
number_from_value (const GValue *value)
{
  return G_VALUE_HOLDS_INT (value) ? g_value_get_int (value)
                                   : number_parse (g_value_get_string (value));
}

static inline gboolean
number_pull (GcogenIter *iter, GType type, int *number, GError **error)
{
  const char *text;

  if (type == G_TYPE_INT)
    return gcogen_iter_next_int (iter, number, error);
  if (!gcogen_iter_next_string (iter, &text, error))
    return FALSE;
  *number = number_parse (text);
  return TRUE;
}
