/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include <gcogen/base/gcogen-element-type.h>
#include <gcogen/base/gcogen-text-store-private.h>
#include <gcogen/base/gcogen-view.h>
#include <string.h>

/**
 * SECTION:gcogen-view
 * @title: GcogenView
 * @short_description: Bytes seen as a pointer and a length
 *
 * The element type for lines, fields and tokens that are cut from a larger block without a copy.
 */

static void
copy_view (gpointer copy, gconstpointer element)
{
  const GcogenView *view = element;
  char *data = NULL;

  if (view->data != NULL)
    {
      data = memcpy (g_malloc (view->length + 1), view->data, view->length);
      data[view->length] = '\0';
    }
  *(GcogenView *) copy = (GcogenView) { data, view->length };
}

static void
clear_view (gpointer element)
{
  gcogen_text_free (((GcogenView *) element)->data);
}

GCOGEN_DEFINE_STRUCT_TYPE (GcogenView, gcogen_view, copy_view, clear_view)

/**
 * gcogen_view_get_data:
 * @self: a view
 * @length: (out): where to store the number of bytes
 *
 * Gets the bytes, for languages that cannot read the fields.
 *
 * Returns: (array length=length) (transfer none): the bytes
 *
 * Since: 1.0
 */
const guint8 *
gcogen_view_get_data (const GcogenView *self, gsize *length)
{
  *length = self->length;
  return (const guint8 *) self->data;
}
