/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <glib.h>

/* A source that iterates @inner whenever that has something to do. It does not keep @host alive. */
GSource *gcogen_context_source_attach (GMainContext *inner, GMainContext *host);

/* Whether the host has been freed. */
gboolean gcogen_context_source_is_lost (GSource *source);

void gcogen_context_source_detach (GSource *source);

/* Prepares @context and fills @fds with the GPollFD that it waits for; with none, if another thread
 * is running it. Returns TRUE if a source is ready. */
gboolean gcogen_context_query (GMainContext *context, GArray *fds, int *timeout);
