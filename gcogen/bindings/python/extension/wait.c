/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* What a stream gives while it has no element. */

#include "wait.h"

#include "exceptions.h"

PyTypeObject *wait_type;
THREAD_LOCAL Thread this_thread;

static PyObject *turn;

PyObject *
wait_new (gpointer owner, GcogenBlockFunc poll, Thread **busy)
{
  Wait *self = (Wait *) PyType_GenericAlloc (wait_type, 0);

  if (self == NULL)
    return NULL;
  self->owner = Py_XNewRef ((PyObject *) owner);
  self->poll = poll;
  self->busy = busy;
  return &self->base;
}

PyObject *
wait_get_turn (void)
{
  return Py_NewRef (turn);
}

/* The clock costs a fifth of an element. So while elements are quick, only the coarse one is read for
 * most of them: it tells within a few milliseconds if they have turned slow. */
gboolean
thread_is_past (Thread *self, gint64 deadline)
{
  const guint stride = 16;
  const GTimeSpan quick = GCOGEN_DEFAULT_TIME_SLICE / 50;
  struct timespec coarse;
  gint64 now;

  clock_gettime (CLOCK_MONOTONIC_COARSE, &coarse);
  if (G_LIKELY (self->n_unchecked > 0 && coarse.tv_nsec == self->last_tick))
    {
      self->n_unchecked--;
      return FALSE;
    }

  now = g_get_monotonic_time ();
  self->n_unchecked = now - self->last_look < quick && now < deadline ? stride : 0;
  self->last_look = now;
  self->last_tick = coarse.tv_nsec;
  return now >= deadline;
}

void
thread_await_leaving (Thread **busy)
{
  while (*busy != NULL && *busy != &this_thread)
    {
      PyThreadState *state = PyEval_SaveThread ();

      g_thread_yield ();
      PyEval_RestoreThread (state);
    }
}

PyThreadState *
wait_begin (Wait *self)
{
  /* Only one consumer polls, so another thread can only be there to release the owner. */
  if (self->busy != NULL)
    thread_await_leaving (self->busy);
  if (self->busy != NULL && *self->busy != NULL)
    return (PyThreadState *) error_raise_pending ();
  if (self->busy != NULL)
    *self->busy = &this_thread;
  return PyEval_SaveThread ();
}

gboolean
wait_end (Wait *self, PyThreadState *state)
{
  PyEval_RestoreThread (state);
  if (self->busy != NULL)
    *self->busy = NULL;
  return PyErr_Occurred () == NULL;
}

static PyObject *
wake (PyObject *capsule, PyObject *unused)
{
  gcogen_waiter_wake (PyCapsule_GetPointer (capsule, NULL));
  Py_RETURN_NONE;
}

static void
free_waiter (PyObject *capsule)
{
  gcogen_waiter_unref (PyCapsule_GetPointer (capsule, NULL));
}

/* An exception stays set, for wait_end() to find. */
static gboolean
poll_function (GcogenWaiter *waiter, gpointer function)
{
  static PyMethodDef method = { "wake", wake, METH_NOARGS, "Wakes the consumer, from any thread." };
  PyGILState_STATE lock = PyGILState_Ensure ();
  PyObject *capsule = PyCapsule_New (gcogen_waiter_ref (waiter), NULL, free_waiter);
  PyObject *waker = capsule != NULL ? PyCFunction_New (&method, capsule) : NULL;
  PyObject *answer = waker != NULL ? PyObject_CallFunctionObjArgs (function, waker, NULL) : NULL;
  gboolean is_done = answer != Py_False;

  Py_XDECREF (answer);
  Py_XDECREF (waker);
  Py_XDECREF (capsule);
  PyGILState_Release (lock);
  return is_done;
}

static PyObject *
wait_for_producer (PyObject *module, PyObject *args)
{
  PyObject *waker, *producer;

  if (!PyArg_ParseTuple (args, "OO", &waker, &producer))
    return NULL;
  if (PyCFunction_Check (waker) && PyCFunction_GetFunction (waker) == wake)
    gcogen_waiter_wait_for_producer (PyCapsule_GetPointer (PyCFunction_GetSelf (waker), NULL),
                                     producer);
  Py_RETURN_NONE;
}

static void
call_run (gpointer producer)
{
  Py_XDECREF (PyObject_CallMethod (producer, "run", NULL));
}

static PyObject *
run_as_producer (PyObject *module, PyObject *producer)
{
  gcogen_run_as_producer (producer, call_run);
  return PyErr_Occurred () == NULL ? Py_NewRef (Py_None) : NULL;
}

static PyObject *
wait_construct (PyTypeObject *type, PyObject *args, PyObject *keywords)
{
  PyObject *function;

  return PyArg_ParseTuple (args, "O", &function) ? wait_new (function, poll_function, NULL) : NULL;
}

static int
wait_traverse (Wait *self, visitproc visit, void *arg)
{
  Py_VISIT (self->owner);
  return 0;
}

static void
wait_dealloc (Wait *self)
{
  PyObject_GC_UnTrack (self);
  Py_XDECREF (self->owner);
  free_instance (self);
}

static PyObject *
wait_get_function (Wait *self, void *unused)
{
  return Py_NewRef (self->poll == poll_function ? self->owner : Py_None);
}

static PyObject *
is_blocked (PyObject *module, PyObject *unused)
{
  return PyBool_FromLong (this_thread.consumer.is_blocking);
}

static PyObject *
call_as (Consumer consumer, PyObject *args)
{
  Consumer outer = this_thread.consumer;
  g_autoptr (PyObject) rest = PyTuple_GetSlice (args, 1, PY_SSIZE_T_MAX);
  PyObject *function = PyTuple_GetItem (args, 0);
  PyObject *result;

  if (function == NULL || rest == NULL)
    return NULL;
  this_thread.consumer = consumer;
  result = PyObject_CallObject (function, rest);
  this_thread.consumer = outer;
  return result;
}

static PyObject *
call_blocking (PyObject *module, PyObject *args)
{
  return call_as ((Consumer) { .is_blocking = TRUE }, args);
}

static PyObject *
call_awaiting (PyObject *module, PyObject *args)
{
  return call_as ((Consumer) { .is_blocking = FALSE }, args);
}

gboolean
wait_set_up (PyObject *module)
{
  static PyMethodDef functions[] = {
    { "is_blocked", is_blocked, METH_NOARGS,
      "Whether this runs below a blocking call, where the thread's event loop stands still." },
    { "call_blocking", call_blocking, METH_VARARGS, "Calls a function, as a blocking call." },
    { "call_awaiting", call_awaiting, METH_VARARGS, "Calls a function, as part of an await." },
    { "run_as_producer", run_as_producer, METH_O,
      "Calls producer.run(), on the thread that is for it." },
    { "wait_for_producer", wait_for_producer, METH_VARARGS,
      "wait_for_producer(wake, producer): says that the poll of a Wait needs that thread." },
    { NULL },
  };
  static PyGetSetDef properties[] = {
    { "function", (getter) wait_get_function, NULL, "The function that it was made of, or None." },
    { NULL },
  };
  static PyType_Slot slots[] = {
    { Py_tp_doc, (void *) "Wait(poll): poll(wake) returns False if it will call wake() later." },
    { Py_tp_new, wait_construct },
    { Py_tp_dealloc, wait_dealloc },
    { Py_tp_traverse, wait_traverse },
    { Py_tp_getset, properties },
    { 0 },
  };

  wait_type = add_type (module, "gi.overrides._gi_gcogen.Wait", sizeof (Wait), slots);
  turn = wait_type != NULL ? wait_new (NULL, NULL, NULL) : NULL;
  return turn != NULL && PyModule_AddObjectRef (module, "TURN", turn) == 0
         && PyModule_AddFunctions (module, functions) == 0;
}
