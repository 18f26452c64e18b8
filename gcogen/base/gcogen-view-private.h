/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gcogen/base/gcogen-view.h>
#include <string.h>

static inline gboolean
gcogen_type_holds_bytes (GType type)
{
  return type == G_TYPE_STRING || type == G_TYPE_BYTES || type == GCOGEN_TYPE_VIEW;
}

/* Sees at most @max_length bytes of an element of such a type, from @start on. NULL is empty. */
static inline GcogenView
gcogen_view_of_element (GType type, gconstpointer element, gsize start, gsize max_length)
{
  GcogenView view = { *(const char *const *) element, 0 };

  if (view.data == NULL)
    return view;
  if (type == G_TYPE_STRING)
    return (GcogenView) { view.data + start, strnlen (view.data + start, max_length) };

  if (type == GCOGEN_TYPE_VIEW)
    view = *(const GcogenView *) element;
  else
    view.data = g_bytes_get_data (*(GBytes *const *) element, &view.length);
  return start < view.length
           ? (GcogenView) { view.data + start, MIN (view.length - start, max_length) }
           : (GcogenView) { "", 0 };
}
