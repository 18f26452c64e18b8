/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gcogen/waiter/gcogen-waiter.h>

G_BEGIN_DECLS

typedef struct _GcogenCoroutine GcogenCoroutine;
typedef struct _GcogenBody GcogenBody;

/**
 * GcogenStep: (skip)
 *
 * What a #GcogenFrameFunc returns. Only the frame macros make one.
 */
typedef gconstpointer GcogenStep;

/**
 * GcogenFiberFunc: (skip)
 * @co: the coroutine, for its yields and awaits
 * @user_data: the data given to GCOGEN_FIBER()
 * @error: where to put the reason for failing
 *
 * The code of a coroutine that has a stack: an ordinary C function.
 *
 * Returns: %FALSE if it has set @error. Once the coroutine is closed or cancelled, either will do.
 */
typedef gboolean (*GcogenFiberFunc) (GcogenCoroutine *co, gpointer user_data, GError **error);

/**
 * GcogenFrameFunc: (skip)
 * @co: the coroutine, for its yields and awaits
 * @state: the coroutine's copy of the state given to GCOGEN_FRAME()
 *
 * The code of a stackless coroutine, between GCOGEN_BEGIN() and GCOGEN_END(). It is called afresh
 * after each yield and await, so whatever must outlast one belongs in @state.
 *
 * Returns: what the frame macros make it return
 */
typedef GcogenStep (*GcogenFrameFunc) (GcogenCoroutine *co, gpointer state);

/**
 * GcogenCoroutine: (skip)
 *
 * The handle that a producer or a task yields and awaits through. Only its own code may use it.
 */
#ifndef __GI_SCANNER__
struct _GcogenCoroutine
{
  /*< private >*/
  /* An unbuffered producer has no window, and lends small values from the first two words. */
  guint8 *window; /* where the window begins, if it can be lent and filled again as it is */
  guint8 *cursor;
  guint8 *limit;
  gsize run_length; /* the bytes that a step lends */
  const gsize *preempt;
  GType inline_key; /* the type that an inline yield may give, and how; or 0 */
  GcogenFrameFunc step;
  gpointer state;
  gconstpointer (*suspend) (gpointer co, GcogenStep step);
  gint32 point;
  guint16 element_size;
  guint8 is_plain;
  guint8 awaiting;
  gpointer text;        /* where lent strings and views are copied to, once one has been */
  guint8 floating_mask; /* 0 unless the elements can be floating */
  guint8 gives; /* the last element was given away unbuffered, and is in the first two words */
  guint8 is_struct;
};
#endif

/**
 * GcogenBody: (skip)
 *
 * What a coroutine is to run. Make one with GCOGEN_FIBER() or GCOGEN_FRAME(), in the call that takes
 * it.
 */
struct _GcogenBody
{
  /*< private >*/
  guint kind;
  const char *name;
  GCallback func;
  gpointer data;
  gsize size;
  GDestroyNotify clear;
  gpointer padding[2];
};

/**
 * GCOGEN_FIBER:
 * @func: a #GcogenFiberFunc
 * @user_data: its argument
 * @destroy: frees @user_data once the coroutine has ended, even if it never ran; or %NULL
 *
 * A body that runs on a stack of its own, which is mapped when it first runs. It can yield and await
 * from any depth of calls. The stack has 8 MiB of address space (1 MiB on a 32-bit machine), and only
 * the pages that it touches take memory.
 */
#define GCOGEN_FIBER(func, user_data, destroy) GCOGEN_FIBER_WITH_STACK (func, user_data, destroy, 0)

/**
 * GCOGEN_FIBER_WITH_STACK:
 * @func: a #GcogenFiberFunc
 * @user_data: its argument
 * @destroy: frees @user_data; or %NULL
 * @stack_size: the bytes of stack, at most 1 GiB
 *
 * Like GCOGEN_FIBER(), with another size of stack. Only stacks of the default size are pooled.
 */
#define GCOGEN_FIBER_WITH_STACK(func, user_data, destroy, stack_size)                              \
  gcogen_body_with_stack_ (GCOGEN_KIND_FIBER_, #func, (func), (user_data), (stack_size), (destroy))

/**
 * GCOGEN_THREAD:
 * @func: a #GcogenFiberFunc
 * @user_data: its argument
 * @destroy: frees @user_data once the producer has ended, even if it never ran; or %NULL
 *
 * A producer that runs on a thread of its own, from the first pull on, and so may block. It yields and
 * awaits as a fiber does. It runs ahead of its consumer until its buffer is full; with no buffer it
 * gets a ring. A task cannot have such a body.
 */
#define GCOGEN_THREAD(func, user_data, destroy)                                                    \
  gcogen_body_with_stack_ (GCOGEN_KIND_THREAD_, #func, (func), (user_data), 0, (destroy))

/**
 * GCOGEN_FRAME:
 * @func: a #GcogenFrameFunc
 * @state: points to a struct, of which the coroutine takes a copy
 * @clear: frees what the copy points to, once the coroutine has ended, even if it never ran; or %NULL
 *
 * A stackless body. It is the fastest kind, and takes little more memory than its state.
 */
#define GCOGEN_FRAME(func, state, clear)                                                           \
  gcogen_body_with_state_ (#func, (func), (state), sizeof *(state), (clear))

#ifndef __GTK_DOC_IGNORE__
#ifndef __GI_SCANNER__

#define GCOGEN_KIND_FRAME_ 0
#define GCOGEN_KIND_FIBER_ 1
#define GCOGEN_KIND_THREAD_ 2

/* How an inline yield may give an element. The two low bits of a GType are clear. */
#define GCOGEN_KEY_LEND_SPAN_ 0
#define GCOGEN_KEY_STORE_ 1
#define GCOGEN_KEY_LEND_ 2
#define GCOGEN_KEY_PUBLISH_ 3
#define GCOGEN_KEY_GIVE_ 3 /* only a thread publishes, and it always has a buffer */

#define GCOGEN_INLINE_ static inline __attribute__ ((always_inline))

#if defined(__has_builtin) && __has_builtin(__builtin_expect_with_probability)
#define GCOGEN_USUALLY_(condition) __builtin_expect_with_probability ((condition), 1, 0.99)
#else
#define GCOGEN_USUALLY_(condition) __builtin_expect ((condition), 1)
#endif

#define GCOGEN_ASSUME_(condition) ((condition) ? (void) 0 : __builtin_unreachable ())

/* After an atomic load gcc reloads all else, which slows a buffered yield by 5 to 25%. So it gets one
 * only where a checker needs to see it. */
#if defined(__SANITIZE_THREAD__) || defined(__clang__)
#define GCOGEN_ATOMIC_LOADS_ 1
#else
#define GCOGEN_ATOMIC_LOADS_ 0
#endif

/* The flag is all ones or zero. */
#define GCOGEN_READ_FLAG_(flag)                                                                    \
  (GCOGEN_ATOMIC_LOADS_ ? __atomic_load_n ((flag), __ATOMIC_RELAXED)                               \
                        : *(const volatile gsize *) (flag))

/* What an inline yield reads of the handle. A frame loads it when it first stores an element, keeps it
 * in registers, and puts the cursor back only when it stops or calls the library. */
typedef struct
{
  GcogenCoroutine *co;
  guint8 *cursor;
  const guint8 *limit;
  const gsize *preempt;
  GType inline_key; /* 0 until a frame has loaded it */
  gboolean is_frame;
} GcogenOutlet_;

GCOGEN_INLINE_ GcogenOutlet_
gcogen_get_outlet_ (GcogenCoroutine *co)
{
  GcogenOutlet_ outlet_ = { co, co->cursor, co->limit, co->preempt, co->inline_key, FALSE };

  return outlet_;
}

GCOGEN_INLINE_ GcogenOutlet_
gcogen_get_frame_outlet_ (GcogenCoroutine *co)
{
  GcogenOutlet_ outlet_ = { co, NULL, NULL, NULL, 0, TRUE };

  return outlet_;
}

GCOGEN_INLINE_ GcogenCoroutine *
gcogen_leave_outlet_ (GcogenOutlet_ outlet_)
{
  if (outlet_.is_frame && outlet_.inline_key != 0)
    outlet_.co->cursor = outlet_.cursor;
  return outlet_.co;
}

GCOGEN_INLINE_ GcogenBody
gcogen_body_with_stack_ (guint kind, const char *name, GcogenFiberFunc func, gpointer user_data,
                         gsize stack_size, GDestroyNotify destroy)
{
  GcogenBody body_ = {
    kind, name, (GCallback) func, user_data, stack_size, destroy, { NULL, NULL }
  };

  return body_;
}

GCOGEN_INLINE_ GcogenBody
gcogen_body_with_state_ (const char *name, GcogenFrameFunc func, gconstpointer state, gsize size,
                         GDestroyNotify clear)
{
  GcogenBody body_ = {
    GCOGEN_KIND_FRAME_, name, (GCallback) func, (gpointer) (guintptr) state, size, clear,
    { NULL, NULL }
  };

  return body_;
}

#endif
#endif

GCOGEN_API
GcogenScheduler *gcogen_coroutine_get_scheduler (GcogenCoroutine *co);

GCOGEN_API
GcogenWaiter *gcogen_coroutine_get_waiter (GcogenCoroutine *co);

GCOGEN_API
GCancellable *gcogen_coroutine_get_cancellable (GcogenCoroutine *co);

GCOGEN_API
gboolean gcogen_coroutine_check (GcogenCoroutine *co, GError **error);

GCOGEN_API
gboolean gcogen_coroutine_park (GcogenCoroutine *co);

GCOGEN_API
gboolean gcogen_coroutine_is_resuming (GcogenCoroutine *co);

G_END_DECLS
