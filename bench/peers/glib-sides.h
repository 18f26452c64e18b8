/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The peers that need only GLib and the C library. */
#pragma once

#include <gio/gio.h>

/* glib-producers.c */
typedef struct
{
  int next;
  int end;
} Counter;

void counter_next_async (Counter *counter, GAsyncReadyCallback callback, gpointer user_data);
/* Returns -1 at the end. */
int counter_next_finish (GAsyncResult *result, GError **error);

/* Pushes each int plus one, as a queue cannot hold NULL, and wakes the default context. */
GThread *push_ints_from_thread (GAsyncQueue *queue, gsize n);
/* The same with a copy of each string. */
GThread *push_strings_from_thread (GAsyncQueue *queue, gsize n);
/* Has the default context call @receive with each string. */
GThread *invoke_strings_from_thread (GSourceFunc receive, gsize n);

/* glib-main-context.c */
guint64 run_task (gsize n);
guint64 run_async_queue (gsize n);
guint64 run_string_queue (gsize n);
guint64 run_invoke (gsize n);

/* glib-files.c */
guint64 run_getline (gsize n);
guint64 run_getdelim (gsize n);
guint64 run_getline_on_files (gsize n);
guint64 run_read_line (gsize n);
guint64 run_subprocess (gsize n);
guint64 run_enumerate (gsize n);

/* glib-echo.c */
void set_up_echo (gsize n);
guint64 run_echo (gsize n);
void tear_down_echo (void);
