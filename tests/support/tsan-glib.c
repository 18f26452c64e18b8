/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* GLib is not built with ThreadSanitizer, and its locks are bare futexes, so the sanitizer cannot
 * see the order that they give. In a sanitized test these definitions stand in front of GLib's,
 * and announce it. */

#include <dlfcn.h>
#include <glib-object.h>

/* Weak, so that the file can be checked without the sanitizer. */
__attribute__ ((weak)) void __tsan_acquire (void *address);
__attribute__ ((weak)) void __tsan_release (void *address);
const char *__tsan_default_suppressions (void);

/* The cache is relaxed, so that it adds no order of its own. */
#define REAL(function)                                                                             \
  ({                                                                                               \
    static void *cache;                                                                            \
    if (__atomic_load_n (&cache, __ATOMIC_RELAXED) == NULL)                                        \
      __atomic_store_n (&cache, dlsym (RTLD_NEXT, #function), __ATOMIC_RELAXED);                   \
    (__typeof__ (&(function))) __atomic_load_n (&cache, __ATOMIC_RELAXED);                         \
  })

/* GLib's own calls to memcpy() and the like are guarded by locks that nothing here can see. */
const char *
__tsan_default_suppressions (void)
{
  return "called_from_lib:libglib-2.0.so\n"
         "called_from_lib:libgobject-2.0.so\n"
         "called_from_lib:libgio-2.0.so\n";
}

#define DEFINE_LOCK(Type, prefix)                                                                  \
  void prefix##_lock (Type *lock)                                                                  \
  {                                                                                                \
    REAL (prefix##_lock) (lock);                                                                   \
    __tsan_acquire (lock);                                                                         \
  }                                                                                                \
  gboolean prefix##_trylock (Type *lock)                                                           \
  {                                                                                                \
    if (!REAL (prefix##_trylock) (lock))                                                           \
      return FALSE;                                                                                \
    __tsan_acquire (lock);                                                                         \
    return TRUE;                                                                                   \
  }                                                                                                \
  void prefix##_unlock (Type *lock)                                                                \
  {                                                                                                \
    __tsan_release (lock);                                                                         \
    REAL (prefix##_unlock) (lock);                                                                 \
  }

DEFINE_LOCK (GMutex, g_mutex)
DEFINE_LOCK (GRecMutex, g_rec_mutex)
DEFINE_LOCK (GRWLock, g_rw_lock_reader)
DEFINE_LOCK (GRWLock, g_rw_lock_writer)

void
g_cond_wait (GCond *cond, GMutex *mutex)
{
  __tsan_release (mutex);
  REAL (g_cond_wait) (cond, mutex);
  __tsan_acquire (mutex);
}

gboolean
g_cond_wait_until (GCond *cond, GMutex *mutex, gint64 end_time)
{
  gboolean signalled;

  __tsan_release (mutex);
  signalled = REAL (g_cond_wait_until) (cond, mutex, end_time);
  __tsan_acquire (mutex);
  return signalled;
}

#undef g_once_init_enter
#undef g_once_init_leave

gboolean
g_once_init_enter (volatile void *location)
{
  gboolean first = REAL (g_once_init_enter) (location);

  __tsan_acquire ((void *) location);
  return first;
}

void
g_once_init_leave (volatile void *location, gsize result)
{
  __tsan_release ((void *) location);
  REAL (g_once_init_leave) (location, result);
}

/* A thread owns a context while that is its default. */
void
g_main_context_push_thread_default (GMainContext *context)
{
  REAL (g_main_context_push_thread_default) (context);
  __tsan_acquire (context);
}

void
g_main_context_pop_thread_default (GMainContext *context)
{
  __tsan_release (context);
  REAL (g_main_context_pop_thread_default) (context);
}

void
g_async_queue_push (GAsyncQueue *queue, gpointer data)
{
  __tsan_release (queue);
  REAL (g_async_queue_push) (queue, data);
}

gpointer
g_async_queue_pop (GAsyncQueue *queue)
{
  gpointer data = REAL (g_async_queue_pop) (queue);

  __tsan_acquire (queue);
  return data;
}

/* Whoever finalizes an object must be seen to follow all who dropped it before. The lock makes
 * the announcement and the drop one step; the last drop, which runs foreign code, is outside it. */
void
g_object_unref (gpointer object)
{
  static GRecMutex lock;
  gboolean last;

  REAL (g_rec_mutex_lock) (&lock);
  __tsan_release (object);
  last = __atomic_load_n (&((GObject *) object)->ref_count, __ATOMIC_RELAXED) == 1;
  if (!last)
    REAL (g_object_unref) (object);
  REAL (g_rec_mutex_unlock) (&lock);

  if (last)
    {
      __tsan_acquire (object);
      REAL (g_object_unref) (object);
    }
}

/* There is no telling which drop is the last, so each is seen to follow all those before. */
void
g_variant_unref (GVariant *value)
{
  static GRecMutex lock;

  REAL (g_rec_mutex_lock) (&lock);
  __tsan_release (value);
  __tsan_acquire (value);
  REAL (g_variant_unref) (value);
  REAL (g_rec_mutex_unlock) (&lock);
}

static __thread GDestroyNotify box_clear;

static void
clear_box (gpointer box)
{
  __tsan_acquire (box);
  if (box_clear != NULL)
    box_clear (box);
}

void
g_atomic_rc_box_release_full (gpointer mem_block, GDestroyNotify clear_func)
{
  box_clear = clear_func;
  __tsan_release (mem_block);
  REAL (g_atomic_rc_box_release_full) (mem_block, clear_box);
}
