/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include <dlfcn.h>
#include <gcogen/coroutine/gcogen-async-result-private.h>

typedef struct
{
  gpointer (*new_result) (gpointer source, GCancellable *cancellable, GAsyncReadyCallback callback,
                          gpointer user_data);
  gpointer (*dup_future) (gpointer result);
  void (*await) (gpointer result, gpointer future);
} DexFuncs;

/* The library does not link to libdex, so it asks the copy that has made @result. */
static const DexFuncs *
find_dex (GAsyncResult *result)
{
  static DexFuncs funcs;
  static gsize has_looked;

  if (g_once_init_enter (&has_looked))
    {
      gpointer library = NULL;
      Dl_info info;

      if (dladdr (G_OBJECT_GET_CLASS (result)->finalize, &info) != 0)
        library = dlopen (info.dli_fname, RTLD_LAZY | RTLD_NOLOAD);
      if (library != NULL)
        funcs = (DexFuncs) { dlsym (library, "dex_async_result_new"),
                             dlsym (library, "dex_async_result_dup_future"),
                             dlsym (library, "dex_async_result_await") };
      g_once_init_leave (&has_looked, TRUE);
    }
  return funcs.new_result != NULL && funcs.dup_future != NULL && funcs.await != NULL ? &funcs
                                                                                     : NULL;
}

/* A DexAsyncResult drops its outcome when its callback returns. One with no callback keeps it. */
GAsyncResult *
gcogen_async_result_keep (GObject *source, GAsyncResult *result)
{
  const DexFuncs *dex = NULL;
  gpointer future;
  gpointer copy;

  if (!G_IS_TASK (result) && g_str_equal (G_OBJECT_TYPE_NAME (result), "DexAsyncResult"))
    dex = find_dex (result);
  if (dex == NULL || (future = dex->dup_future (result)) == NULL)
    return g_object_ref (result);

  copy = dex->new_result (source, NULL, NULL, NULL);
  dex->await (copy, future);
  return copy;
}
