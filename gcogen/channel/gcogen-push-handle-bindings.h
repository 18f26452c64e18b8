/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* For language bindings: many elements in one call. */

#pragma once

#include <gcogen/channel/gcogen-push-handle.h>

G_BEGIN_DECLS

GCOGEN_API
void gcogen_push_handle_set_close_in_unref (GcogenPushHandle *self, gboolean close_in_unref);

GCOGEN_API
gboolean gcogen_push_handle_push_packed (GcogenPushHandle *self, GType number_type,
                                         const guint8 *bytes, gsize length, GError **error);

G_END_DECLS
