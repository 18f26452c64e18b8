/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gcogen/base/gcogen-version.h>
#include <glib-object.h>

G_BEGIN_DECLS

#define GCOGEN_TYPE_VIEW (gcogen_view_get_type ())

typedef struct _GcogenView GcogenView;

/**
 * GcogenView:
 * @data: (array length=length) (element-type guint8): the bytes, which need not end in a NUL
 * @length: how many there are
 *
 * Bytes that lie elsewhere, as an inline element.
 *
 * Yielding a view to an unbuffered generator copies nothing. An owned view, such as one in a buffer
 * or a #GValue, holds its own copy of the bytes, from g_malloc() and followed by a NUL.
 */
struct _GcogenView
{
  const char *data;
  gsize length;
};

GCOGEN_API
GType gcogen_view_get_type (void) G_GNUC_CONST;

GCOGEN_API
const guint8 *gcogen_view_get_data (const GcogenView *self, gsize *length);

G_END_DECLS
