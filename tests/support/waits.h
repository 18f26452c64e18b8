/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gio/gio.h>

/* How a test waits. The context is the thread-default one. */

/* A GAsyncReadyCallback whose data is an empty slot for wait_for_result(). */
void keep_result (GObject *source, GAsyncResult *result, gpointer slot);
GAsyncResult *wait_for_result (GAsyncResult **slot);

void run_what_is_ready (void);

/* Returns once another thread has dropped the reference. */
void unref_on_thread (gpointer object);
