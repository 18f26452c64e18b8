/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "waits.h"

void
keep_result (GObject *source, GAsyncResult *result, gpointer slot)
{
  g_assert_null (*(GAsyncResult **) slot);
  *(GAsyncResult **) slot = g_object_ref (result);
}

GAsyncResult *
wait_for_result (GAsyncResult **slot)
{
  while (*slot == NULL)
    g_main_context_iteration (g_main_context_get_thread_default (), TRUE);
  return *slot;
}

void
run_what_is_ready (void)
{
  while (g_main_context_iteration (g_main_context_get_thread_default (), FALSE))
    ;
}

static gpointer
unref (gpointer object)
{
  g_object_unref (object);
  return NULL;
}

void
unref_on_thread (gpointer object)
{
  g_thread_join (g_thread_new ("unref", unref, object));
}
