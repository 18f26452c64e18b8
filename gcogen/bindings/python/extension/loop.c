/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The end of a chain: the iterator of a `for` or an `async for`, which does the waiting. */

#include "loop.h"

#include "cursor.h"
#include "next.h"
#include "script-generator.h"
#include "waiting.h"

typedef enum
{
  LOOP_NEW,       /* it has not learnt which event loop it is awaited in */
  LOOP_POLLED,    /* in one that does not run a main context */
  LOOP_SCHEDULED, /* in one that does */
} LoopMode;

typedef struct
{
  PyObject base;
  Cursor *cursor;
  PyObject *stream; /* the cursor, unless the loop is closing the generator */
  Waiting waiting;
  LoopMode mode;
  gboolean is_waiting;
} Loop;

/* resolve(loop, wait) is a coroutine function that gives the next element. */
static PyObject *resolve;

static inline PyObject *
next_item (Loop *self)
{
  return self->stream == &self->cursor->base ? cursor_next (self->cursor)
                                             : PyIter_Next (self->stream);
}

static PyObject *
refuse_second_wait (void)
{
  return PyErr_Format (PyExc_RuntimeError, "this iterator is already waiting for an element");
}

static gint64
start_slice (void)
{
  return g_get_monotonic_time () + GCOGEN_DEFAULT_TIME_SLICE;
}

/* Gives a Wait if there is no element by @limit. Takes @item, which is the first Wait. */
static G_NO_INLINE PyObject *
block (Loop *self, PyObject *item, gint64 limit)
{
  Consumer *consumer = &this_thread.consumer;
  GcogenStatus status = GCOGEN_STATUS_READY;

  self->is_waiting = TRUE;
  while (is_wait (item)
         && (status = waiting_block (&self->waiting, (Wait *) item, limit)) == GCOGEN_STATUS_READY)
    {
      Py_DECREF (item);
      if (consumer->deadline != 0)
        consumer->deadline = start_slice ();
      item = next_item (self);
    }
  self->is_waiting = FALSE;

  if (status == GCOGEN_STATUS_READY)
    return item != NULL ? item : generator_raise_cleanup_failure (self->cursor->generator);
  cursor_release (self->cursor);
  if (status == GCOGEN_STATUS_ERROR)
    Py_CLEAR (item);
  return item;
}

static inline PyObject *
next_blocking (Loop *self, gint64 limit)
{
  Thread *thread = &this_thread;
  Consumer outer = thread->consumer;
  PyObject *item;

  if (G_UNLIKELY (self->is_waiting))
    return refuse_second_wait ();
  if (G_UNLIKELY (self->waiting.cancellable != NULL) && !waiting_check_cancellable (&self->waiting))
    return NULL;

  thread->consumer = (Consumer) { .is_blocking = TRUE };
  if (G_UNLIKELY (limit != G_MAXINT64 || self->waiting.cancellable != NULL))
    thread->consumer.deadline = start_slice ();
  item = next_item (self);
  if (G_UNLIKELY (item == NULL || is_wait (item)))
    item = block (self, item, limit);
  thread->consumer = outer;
  return item;
}

HOT_PATH static PyObject *
loop_next (Loop *self)
{
  if (cursor_has_lent (self->cursor) && self->waiting.cancellable == NULL && !self->is_waiting)
    return cursor_take_lent (self->cursor, &this_thread);
  return next_blocking (self, G_MAXINT64);
}

static PyObject *
loop_next_within (Loop *self, PyObject *microseconds)
{
  gint64 timeout = PyLong_AsLongLong (microseconds);
  gint64 now = g_get_monotonic_time ();
  PyObject *item;

  if (timeout == -1 && PyErr_Occurred () != NULL)
    return NULL;
  item = next_blocking (self, now + MIN (timeout, G_MAXINT64 - now));
  if (item == NULL && PyErr_Occurred () == NULL)
    PyErr_SetNone (PyExc_StopIteration);
  return item;
}

/* An event loop that is not GLib's needs no waiter for a function in Python. */
static gboolean
can_poll (Loop *self, Wait *wait)
{
  return self->mode == LOOP_SCHEDULED || (self->mode == LOOP_POLLED && wait->busy != NULL);
}

/* Gives an element, or the Wait that there is no way past. */
static inline PyObject *
step (Loop *self, gboolean has_had_turn)
{
  Thread *thread = &this_thread;
  Consumer outer = thread->consumer;
  GcogenStatus status = GCOGEN_STATUS_READY;
  PyObject *item;

  if (G_UNLIKELY (self->waiting.cancellable != NULL) && !waiting_check_cancellable (&self->waiting))
    return NULL;
  if (has_had_turn)
    thread->async_deadline = start_slice ();
  else if (G_UNLIKELY (thread_is_past (thread, thread->async_deadline)))
    return wait_get_turn ();

  thread->consumer = (Consumer) { .deadline = thread->async_deadline, .is_in_time = TRUE };
  while (is_wait (item = next_item (self)) && can_poll (self, (Wait *) item)
         && (status = waiting_poll (&self->waiting, (Wait *) item)) == GCOGEN_STATUS_READY)
    Py_DECREF (item);
  thread->consumer = outer;

  if (G_UNLIKELY (status == GCOGEN_STATUS_ERROR))
    Py_CLEAR (item);
  else if (G_UNLIKELY (item == NULL))
    generator_raise_cleanup_failure (self->cursor->generator);
  if (G_UNLIKELY (item == NULL) && PyErr_Occurred () == NULL)
    PyErr_SetNone (PyExc_StopAsyncIteration);
  return item;
}

HOT_PATH static PyObject *
begin_await (PyObject *object, PyObject **coroutine)
{
  Loop *self = (Loop *) object;
  PyObject *item = self->is_waiting ? refuse_second_wait () : step (self, FALSE);

  if (!is_wait (item))
    return item;
  *coroutine = PyObject_CallFunctionObjArgs (resolve, self, item, NULL);
  self->is_waiting = *coroutine != NULL;
  Py_DECREF (item);
  return NULL;
}

static void
end_await (PyObject *object)
{
  Loop *self = (Loop *) object;

  self->is_waiting = FALSE;
  waiting_set_wake (&self->waiting, NULL, FALSE);
  if (self->cursor->state == CURSOR_WAITING)
    cursor_release (self->cursor);
}

static PyObject *
loop_anext (PyObject *self)
{
  static const NextFuncs funcs = { begin_await, end_await };

  return next_new (&funcs, self);
}

static PyObject *
loop_step (Loop *self, PyObject *has_had_turn)
{
  return step (self, has_had_turn == Py_True);
}

static PyObject *
loop_set_scheduled (Loop *self, PyObject *is_scheduled)
{
  LoopMode mode = is_scheduled == Py_True ? LOOP_SCHEDULED : LOOP_POLLED;
  gboolean is_change = mode != self->mode;

  if (is_change)
    waiting_set_scheduled (&self->waiting, mode == LOOP_SCHEDULED);
  self->mode = mode;
  return PyBool_FromLong (is_change);
}

static PyObject *
loop_call_when_woken (Loop *self, PyObject *args)
{
  PyObject *function;
  gboolean at_once;

  if (!PyArg_ParseTuple (args, "Op", &function, &at_once))
    return NULL;
  waiting_set_wake (&self->waiting, function, at_once);
  Py_RETURN_NONE;
}

static PyObject *
loop_query (Loop *self, PyObject *unused)
{
  return waiting_query (&self->waiting);
}

static PyObject *
loop_gather (Loop *self, PyObject *args)
{
  Thread *thread = &this_thread;
  Consumer outer = thread->consumer;
  Py_ssize_t n_wanted;
  PyObject *list;
  gboolean is_blocking, goes_on = TRUE;

  if (!PyArg_ParseTuple (args, "O!np", &PyList_Type, &list, &n_wanted, &is_blocking))
    return NULL;

  thread->consumer = (Consumer) { NULL, start_slice (), is_blocking };
  while (goes_on && PyList_Size (list) < n_wanted)
    {
      Cursor *cursor = self->cursor;
      g_autoptr (PyObject) item = NULL;

      if (cursor_has_lent (cursor))
        item = cursor_take_lent (cursor, thread);
      else if (!cursor_is_flushed (cursor, thread))
        item = cursor_next (cursor);

      if (is_wait (item))
        goes_on = ((Wait *) item)->busy != NULL
                  && waiting_poll (&self->waiting, (Wait *) item) == GCOGEN_STATUS_READY;
      else
        goes_on = item != NULL && PyList_Append (list, item) == 0;
    }
  thread->consumer = outer;

  if (PyErr_Occurred () != NULL)
    cursor_put_exception_back (self->cursor);
  else if (self->cursor->state == CURSOR_WAITING)
    cursor_release (self->cursor);
  return Py_NewRef (list);
}

static PyObject *
loop_discard_lent (Loop *self, PyObject *unused)
{
  gsize n_lent = cursor_has_lent (self->cursor) ? cursor_count_lent (self->cursor) : 0;

  if (n_lent > 0)
    gcogen_iter_advance (&self->cursor->iter, n_lent);
  return PyLong_FromSize_t (n_lent);
}

static PyObject *
loop_follow (Loop *self, PyObject *stream)
{
  g_autoptr (PyObject) old = self->stream;

  self->stream = Py_NewRef (stream);
  return Py_NewRef (&self->base);
}

static PyObject *
loop_release (Loop *self, PyObject *unused)
{
  cursor_release (self->cursor);
  Py_RETURN_NONE;
}

static PyObject *
loop_get_cursor (Loop *self, void *unused)
{
  return Py_NewRef (&self->cursor->base);
}

static PyObject *
loop_construct (PyTypeObject *type, PyObject *args, PyObject *keywords)
{
  PyObject *generator, *wrapper = Py_None;
  GCancellable *cancellable = NULL;
  Cursor *cursor;
  Loop *self;

  if (!PyArg_ParseTuple (args, "O|O", &generator, &wrapper)
      || (wrapper != Py_None && (cancellable = unwrap_object (wrapper, G_TYPE_CANCELLABLE)) == NULL)
      || (cursor = cursor_new (generator)) == NULL)
    return NULL;

  self = (Loop *) PyType_GenericAlloc (type, 0);
  if (self != NULL)
    {
      self->cursor = (Cursor *) Py_NewRef (&cursor->base);
      self->stream = Py_NewRef (&cursor->base);
      g_set_object (&self->waiting.cancellable, cancellable);
    }
  Py_DECREF (&cursor->base);
  return (PyObject *) self;
}

/* What a wait refers to stays a root, since a wake may come. */
static int
loop_traverse (Loop *self, visitproc visit, void *arg)
{
  Py_VISIT ((PyObject *) self->cursor);
  Py_VISIT (self->stream == (PyObject *) self->cursor ? self->stream : NULL);
  return 0;
}

static void
loop_dealloc (Loop *self)
{
  PyObject *exception;

  PyObject_GC_UnTrack (self);
  exception = exception_take ();
  Py_DECREF (self->stream);
  Py_DECREF (&self->cursor->base);
  waiting_clear (&self->waiting);
  exception_restore (exception);
  free_instance (self);
}

static PyObject *
set_resolver (PyObject *module, PyObject *function)
{
  resolve = Py_NewRef (function);
  Py_RETURN_NONE;
}

gboolean
loop_set_up (PyObject *module)
{
  static PyMethodDef functions[] = {
    { "set_resolver", set_resolver, METH_O, "Sets the coroutine function that awaits a Wait." },
    { NULL },
  };
  static PyMethodDef methods[] = {
    { "next_within", (PyCFunction) loop_next_within, METH_O,
      "Gives an element, or a Wait after so many microseconds." },
    { "gather", (PyCFunction) loop_gather, METH_VARARGS,
      "gather(list, size, is_blocking): adds the elements that come without waiting." },
    { "discard_lent", (PyCFunction) loop_discard_lent, METH_NOARGS,
      "Skips the elements that are at hand, and gives their number." },
    { "follow", (PyCFunction) loop_follow, METH_O, "Goes on with another stream. Gives the loop." },
    { "release", (PyCFunction) loop_release, METH_NOARGS,
      "Leaves the generator to its next consumer." },
    { "step", (PyCFunction) loop_step, METH_O,
      "step(has_had_turn): gives an element, or the Wait that is in the way." },
    { "set_scheduled", (PyCFunction) loop_set_scheduled, METH_O,
      "Says whether the event loop runs the thread's main context. Gives whether that is news." },
    { "call_when_woken", (PyCFunction) loop_call_when_woken, METH_VARARGS,
      "call_when_woken(function, at_once): has the next wake call the function." },
    { "query", (PyCFunction) loop_query, METH_NOARGS,
      "Gives the descriptors and the milliseconds that another event loop is to wait for." },
    { NULL },
  };
  static PyGetSetDef properties[] = {
    { "cursor", (getter) loop_get_cursor, NULL, "The stream of the generator's elements." },
    { NULL },
  };
  static PyType_Slot slots[] = {
    { Py_tp_doc, (void *) "An iterator over a generator, for `for` or `async for`." },
    { Py_tp_new, loop_construct },
    { Py_tp_dealloc, loop_dealloc },
    { Py_tp_traverse, loop_traverse },
    { Py_tp_iter, PyObject_SelfIter },
    { Py_tp_iternext, loop_next },
    { Py_am_aiter, PyObject_SelfIter },
    { Py_am_anext, loop_anext },
    { Py_tp_methods, methods },
    { Py_tp_getset, properties },
    { 0 },
  };

  return add_type (module, "gi.overrides._gi_gcogen.Loop", sizeof (Loop), slots) != NULL
         && PyModule_AddFunctions (module, functions) == 0;
}
