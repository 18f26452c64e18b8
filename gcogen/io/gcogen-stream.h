/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gcogen/coroutine/gcogen-frame.h>

G_BEGIN_DECLS

GCOGEN_API
gssize gcogen_stream_read (GcogenCoroutine *co, GInputStream *stream, gpointer buffer, gsize size,
                           GError **error);

GCOGEN_API
gssize gcogen_stream_write (GcogenCoroutine *co, GOutputStream *stream, gconstpointer buffer,
                            gsize size, GError **error);

GCOGEN_API
gboolean gcogen_stream_write_all (GcogenCoroutine *co, GOutputStream *stream, gconstpointer buffer,
                                  gsize size, gsize *bytes_written, GError **error);

G_END_DECLS
