/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <glib.h>

/* A source that iterates @inner whenever that has something to do. It does not keep @host alive.
 * Unless @inner @is_ownerless, as G_MAIN_CONTEXT_FLAGS_OWNERLESS_POLLING makes it, a source that is
 * added wakes only its owner, so the host looks now and then. */
GSource *gcogen_context_source_attach (GMainContext *inner, GMainContext *host,
                                       gboolean is_ownerless);

/* After iterating @inner: its hosts may have missed a wake-up meanwhile. */
void gcogen_context_source_notify (GMainContext *inner);

void gcogen_context_source_detach (GSource *source);

/* Prepares @context and fills @fds with the GPollFD that it waits for; with none, if another thread
 * is running it. Returns TRUE if a source is ready. */
gboolean gcogen_context_query (GMainContext *context, GArray *fds, int *timeout);
