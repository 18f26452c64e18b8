/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The loader of loader.h, written with gcogen. */

#include "loader.h"

#include <gcogen/gcogen.h>

static gboolean
found (GFile *file, gpointer co)
{
  return gcogen_yield_take_object (co, file);
}

static gboolean
run (GcogenCoroutine *co, gpointer folder, GError **error)
{
  return find_files (folder, found, co, error);
}

static void
finish (GcogenListModel *model, GParamSpec *pspec, DoneFunc on_done)
{
  on_done (gcogen_list_model_get_error (model));
}

GListModel *
load_files (const char *folder, DoneFunc on_done)
{
  g_autoptr (GcogenGenerator) files =
    gcogen_generator_new (G_TYPE_FILE, NULL, GCOGEN_THREAD (run, g_strdup (folder), g_free));
  GcogenListModel *model = gcogen_list_model_new (files);

  g_signal_connect (model, "notify::done", G_CALLBACK (finish), on_done);
  return G_LIST_MODEL (model);
}
