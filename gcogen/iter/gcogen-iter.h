/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gcogen/base/gcogen-view.h>
#include <gcogen/buffer/gcogen-buffer.h>
#include <gcogen/coroutine/gcogen-frame.h>
#include <gcogen/generator/gcogen-generator.h>

G_BEGIN_DECLS

typedef struct _GcogenIter GcogenIter;

/**
 * GcogenIter: (skip)
 *
 * A cursor over a generator. It lies on the C stack or in a frame's state, is not moved or copied
 * once it has been used, and belongs to one thread. A zeroed one is safe to clear.
 */
struct _GcogenIter
{
  /*< private >*/
  guint8 *cursor;
  guint8 *limit;
  const gsize *preempt;    /* any thread may point this at a raised flag */
  GType type;              /* what the inline code may read, once it has been checked */
  GcogenCoroutine *direct; /* a producer whose next step should lend the next run */
  GcogenCoroutine *frame;  /* the stackless consumer */

  gpointer reserved[14];
};

/**
 * GCOGEN_ITER_INIT:
 *
 * The value of an iter that has not been started.
 */
#ifdef __cplusplus
#define GCOGEN_ITER_INIT                                                                           \
  {                                                                                                \
  }
#else
#define GCOGEN_ITER_INIT { 0 }
#endif

/**
 * GCOGEN_AWAIT_ITER:
 * @co: the coroutine
 * @iter: an iter in the frame's state
 * @...: a statement with one pull in it, such as `more = gcogen_iter_next_int (iter, &n, &error)`
 *
 * Pulls from @iter in a frame, as GCOGEN_AWAIT() awaits.
 */
#define GCOGEN_AWAIT_ITER(co, iter, ...) GCOGEN_AWAIT (co, (iter)->frame = (co); __VA_ARGS__)

/**
 * gcogen_iter_next:
 * @iter: an iter
 * @CType: the C type of an element, such as `Point` or `GBytes *`
 * @type: its #GType
 * @error: a #GError
 *
 * Pulls the next element of any type. The result is its address, a `CType const *`; or %NULL at the
 * end, or with an error.
 *
 * Since: 1.0
 */
#define gcogen_iter_next(iter, CType, type, error)                                                 \
  ((CType const *) gcogen_iter_next_ ((iter), (type), sizeof (CType), (error)))

/**
 * gcogen_iter_next_batch:
 * @iter: an iter
 * @CType: the C type of an element
 * @type: its #GType
 * @n_elements: where to put how many there are
 * @error: a #GError
 *
 * Pulls all the elements that lie side by side now, at least one. The result is a `CType const *`; or
 * %NULL at the end, or with an error. Your loop over them is not preempted.
 *
 * Since: 1.0
 */
#define gcogen_iter_next_batch(iter, CType, type, n_elements, error)                               \
  ((CType const *) gcogen_iter_next_batch_ ((iter), (type), sizeof (CType), (n_elements), (error)))

GCOGEN_API
void gcogen_iter_init (GcogenIter *iter, GcogenGenerator *generator);

GCOGEN_API
void gcogen_iter_set_cancellable (GcogenIter *iter, GCancellable *cancellable);

GCOGEN_API
void gcogen_iter_steal (GcogenIter *iter, gpointer element);

GCOGEN_API
void gcogen_iter_clear (GcogenIter *iter);

GCOGEN_API
GcogenStatus gcogen_iter_pull (GcogenIter *iter, GcogenWaiter *waiter, GcogenRun *run,
                               GError **error);

GCOGEN_API
void gcogen_iter_advance (GcogenIter *iter, gsize n_used);

GCOGEN_API
gboolean gcogen_iter_close (GcogenIter *iter, GcogenWaiter *waiter);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (GcogenIter, gcogen_iter_clear)

#ifndef __GI_SCANNER__
#ifndef __GTK_DOC_IGNORE__

GCOGEN_API
guint8 *gcogen_iter_fill_ (GcogenIter *iter, GType type, gsize size, GError **error);

/* Gives 0 unless the elements are structs that lie inline. */
GCOGEN_API
gsize gcogen_iter_get_struct_size_ (GcogenIter *iter);

/* A loop that keeps this in a register makes no call, so nothing lowers the flag behind its back. */
GCOGEN_INLINE_ const gsize *
gcogen_iter_get_flag_ (const GcogenIter *iter)
{
  return GCOGEN_ATOMIC_LOADS_ ? __atomic_load_n (&iter->preempt, __ATOMIC_RELAXED) : iter->preempt;
}

/* In the steady state the consumer's own code steps the producer. If the library resumed a fiber, it
 * would have to return after the switch, and the processor would mispredict where to. */
GCOGEN_INLINE_ guint8 *
gcogen_iter_step_ (GcogenIter *iter)
{
  GcogenCoroutine *producer = iter->direct;
  guint8 *run = (guint8 *) (guintptr) producer->step (producer, producer->state);

  if (GCOGEN_USUALLY_ (run != NULL))
    iter->limit = run + producer->run_length;
  return run;
}

/* Returns where the iter's next elements begin, or NULL. Being told that a pull leaves the type
 * checked, the compiler takes that check out of a loop. */
GCOGEN_INLINE_ guint8 *
gcogen_iter_peek_ (GcogenIter *iter, GType type, gsize size, GError **error)
{
  /* Loaded before any branch, these stay in registers from one pull of a loop to the next. */
  guint8 *elements = iter->cursor;
  const guint8 *limit = iter->limit;
  const gsize *preempt = gcogen_iter_get_flag_ (iter);

  if (GCOGEN_USUALLY_ (iter->type == type))
    {
      gsize over = GCOGEN_READ_FLAG_ (preempt);

      if (__builtin_expect (((guintptr) elements | over) < (guintptr) limit, 1))
        {
          GCOGEN_ASSUME_ (elements != NULL);
          return elements;
        }
      if (GCOGEN_USUALLY_ ((guintptr) iter->direct > over)
          && GCOGEN_USUALLY_ ((elements = gcogen_iter_step_ (iter)) != NULL))
        {
          GCOGEN_ASSUME_ (iter->type == type);
          return elements;
        }
    }

  elements = gcogen_iter_fill_ (iter, type, size, error);
  if (elements == NULL)
    return NULL;
  GCOGEN_ASSUME_ (iter->type == type);
  return elements;
}

GCOGEN_INLINE_ gconstpointer
gcogen_iter_next_ (GcogenIter *iter, GType type, gsize size, GError **error)
{
  guint8 *element = gcogen_iter_peek_ (iter, type, size, error);

  if (GCOGEN_USUALLY_ (element != NULL))
    iter->cursor = element + size;
  return element;
}

#define GCOGEN_RETURN_NEXT_(iter, CType, type, value, error)                                       \
  do                                                                                               \
    {                                                                                              \
      guint8 *element_ = gcogen_iter_peek_ ((iter), (type), sizeof (CType), (error));              \
      if (!GCOGEN_USUALLY_ (element_ != NULL))                                                     \
        return __builtin_memset ((value), 0, sizeof (CType)), FALSE;                               \
      *(value) = *(CType *) (gpointer) element_;                                                   \
      (iter)->cursor = element_ + sizeof (CType);                                                  \
      return TRUE;                                                                                 \
    }                                                                                              \
  while (0)

GCOGEN_INLINE_ gconstpointer
gcogen_iter_next_batch_ (GcogenIter *iter, GType type, gsize size, gsize *n_elements,
                         GError **error)
{
  guint8 *elements = gcogen_iter_peek_ (iter, type, size, error);

  *n_elements = 0;
  if (elements != NULL)
    {
      *n_elements = (gsize) (iter->limit - elements) / size;
      iter->cursor = iter->limit;
    }
  return elements;
}

#endif

/**
 * gcogen_iter_next_int: (skip)
 * @iter: an iter over %G_TYPE_INT
 * @value: where to put the element
 * @error: a #GError
 *
 * Pulls the next element.
 *
 * Returns: %FALSE at the end, or with an error; @value is zeroed then
 *
 * Since: 1.0
 */
GCOGEN_INLINE_ gboolean
gcogen_iter_next_int (GcogenIter *iter, int *value, GError **error)
{
  GCOGEN_RETURN_NEXT_ (iter, int, G_TYPE_INT, value, error);
}

/**
 * gcogen_iter_next_int64: (skip)
 * @iter: an iter over %G_TYPE_INT64
 * @value: where to put the element
 * @error: a #GError
 *
 * Pulls the next element.
 *
 * Returns: %FALSE at the end, or with an error; @value is zeroed then
 *
 * Since: 1.0
 */
GCOGEN_INLINE_ gboolean
gcogen_iter_next_int64 (GcogenIter *iter, gint64 *value, GError **error)
{
  GCOGEN_RETURN_NEXT_ (iter, gint64, G_TYPE_INT64, value, error);
}

/**
 * gcogen_iter_next_double: (skip)
 * @iter: an iter over %G_TYPE_DOUBLE
 * @value: where to put the element
 * @error: a #GError
 *
 * Pulls the next element.
 *
 * Returns: %FALSE at the end, or with an error; @value is zeroed then
 *
 * Since: 1.0
 */
GCOGEN_INLINE_ gboolean
gcogen_iter_next_double (GcogenIter *iter, double *value, GError **error)
{
  GCOGEN_RETURN_NEXT_ (iter, double, G_TYPE_DOUBLE, value, error);
}

/**
 * gcogen_iter_next_string: (skip)
 * @iter: an iter over %G_TYPE_STRING
 * @value: where to put the element, which is borrowed until the next pull
 * @error: a #GError
 *
 * Pulls the next element.
 *
 * Returns: %FALSE at the end, or with an error; @value is zeroed then
 *
 * Since: 1.0
 */
GCOGEN_INLINE_ gboolean
gcogen_iter_next_string (GcogenIter *iter, const char **value, GError **error)
{
  GCOGEN_RETURN_NEXT_ (iter, const char *, G_TYPE_STRING, value, error);
}

/**
 * gcogen_iter_next_object: (skip)
 * @iter: an iter over any type of object
 * @value: where to put the element, which is borrowed until the next pull
 * @error: a #GError
 *
 * Pulls the next element.
 *
 * Returns: %FALSE at the end, or with an error; @value is zeroed then
 *
 * Since: 1.0
 */
GCOGEN_INLINE_ gboolean
gcogen_iter_next_object (GcogenIter *iter, gpointer *value, GError **error)
{
  GCOGEN_RETURN_NEXT_ (iter, gpointer, G_TYPE_OBJECT, value, error);
}

/**
 * gcogen_iter_next_view: (skip)
 * @iter: an iter over #GcogenView
 * @value: where to put the element, which is borrowed until the next pull
 * @error: a #GError
 *
 * Pulls the next element.
 *
 * Returns: %FALSE at the end, or with an error; @value is zeroed then
 *
 * Since: 1.0
 */
GCOGEN_INLINE_ gboolean
gcogen_iter_next_view (GcogenIter *iter, GcogenView *value, GError **error)
{
  GCOGEN_RETURN_NEXT_ (iter, GcogenView, GCOGEN_TYPE_VIEW, value, error);
}

/**
 * gcogen_iter_next_bytes: (skip)
 * @iter: an iter over %G_TYPE_BYTES
 * @value: where to put the element, which is borrowed until the next pull
 * @error: a #GError
 *
 * Pulls the next element.
 *
 * Returns: %FALSE at the end, or with an error; @value is zeroed then
 *
 * Since: 1.0
 */
GCOGEN_INLINE_ gboolean
gcogen_iter_next_bytes (GcogenIter *iter, GBytes **value, GError **error)
{
  GCOGEN_RETURN_NEXT_ (iter, GBytes *, G_TYPE_BYTES, value, error);
}

/**
 * gcogen_iter_next_uint: (skip)
 * @iter: an iter over %G_TYPE_UINT
 * @value: where to put the element
 * @error: a #GError
 *
 * Pulls the next element.
 *
 * Returns: %FALSE at the end, or with an error; @value is zeroed then
 *
 * Since: 1.1
 */
GCOGEN_INLINE_ gboolean
gcogen_iter_next_uint (GcogenIter *iter, guint *value, GError **error)
{
  GCOGEN_RETURN_NEXT_ (iter, guint, G_TYPE_UINT, value, error);
}

/**
 * gcogen_iter_next_uint64: (skip)
 * @iter: an iter over %G_TYPE_UINT64
 * @value: where to put the element
 * @error: a #GError
 *
 * Pulls the next element.
 *
 * Returns: %FALSE at the end, or with an error; @value is zeroed then
 *
 * Since: 1.1
 */
GCOGEN_INLINE_ gboolean
gcogen_iter_next_uint64 (GcogenIter *iter, guint64 *value, GError **error)
{
  GCOGEN_RETURN_NEXT_ (iter, guint64, G_TYPE_UINT64, value, error);
}

/**
 * gcogen_iter_next_boolean: (skip)
 * @iter: an iter over %G_TYPE_BOOLEAN
 * @value: where to put the element
 * @error: a #GError
 *
 * Pulls the next element.
 *
 * Returns: %FALSE at the end, or with an error; @value is zeroed then
 *
 * Since: 1.1
 */
GCOGEN_INLINE_ gboolean
gcogen_iter_next_boolean (GcogenIter *iter, gboolean *value, GError **error)
{
  GCOGEN_RETURN_NEXT_ (iter, gboolean, G_TYPE_BOOLEAN, value, error);
}

/**
 * gcogen_iter_next_enum: (skip)
 * @iter: an iter over an enum
 * @type: its #GType
 * @value: where to put the element
 * @error: a #GError
 *
 * Pulls the next element.
 *
 * Returns: %FALSE at the end, or with an error; @value is zeroed then
 *
 * Since: 1.1
 */
GCOGEN_INLINE_ gboolean
gcogen_iter_next_enum (GcogenIter *iter, GType type, int *value, GError **error)
{
  GCOGEN_RETURN_NEXT_ (iter, int, type, value, error);
}

/**
 * gcogen_iter_next_flags: (skip)
 * @iter: an iter over flags
 * @type: its #GType
 * @value: where to put the element
 * @error: a #GError
 *
 * Pulls the next element.
 *
 * Returns: %FALSE at the end, or with an error; @value is zeroed then
 *
 * Since: 1.1
 */
GCOGEN_INLINE_ gboolean
gcogen_iter_next_flags (GcogenIter *iter, GType type, guint *value, GError **error)
{
  GCOGEN_RETURN_NEXT_ (iter, guint, type, value, error);
}

/**
 * gcogen_iter_next_variant: (skip)
 * @iter: an iter over %G_TYPE_VARIANT
 * @value: where to put the element, which is borrowed until the next pull
 * @error: a #GError
 *
 * Pulls the next element.
 *
 * Returns: %FALSE at the end, or with an error; @value is zeroed then
 *
 * Since: 1.1
 */
GCOGEN_INLINE_ gboolean
gcogen_iter_next_variant (GcogenIter *iter, GVariant **value, GError **error)
{
  GCOGEN_RETURN_NEXT_ (iter, GVariant *, G_TYPE_VARIANT, value, error);
}

/**
 * gcogen_iter_next_boxed: (skip)
 * @iter: an iter over a boxed type
 * @type: its #GType
 * @value: where to put the element, which is borrowed until the next pull
 * @error: a #GError
 *
 * Pulls the next element.
 *
 * Returns: %FALSE at the end, or with an error; @value is zeroed then
 *
 * Since: 1.1
 */
GCOGEN_INLINE_ gboolean
gcogen_iter_next_boxed (GcogenIter *iter, GType type, gpointer *value, GError **error)
{
  gsize struct_size = gcogen_iter_get_struct_size_ (iter);

  if (struct_size == 0)
    GCOGEN_RETURN_NEXT_ (iter, gpointer, type, value, error);
  *value = (gpointer) (guintptr) gcogen_iter_next_ (iter, type, struct_size, error);
  return *value != NULL;
}

#endif

G_END_DECLS
