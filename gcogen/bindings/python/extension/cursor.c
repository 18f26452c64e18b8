/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* How Python reads a generator, whether that is in C or in Python. */

#include "cursor.h"

#include "exceptions.h"
#include "script-generator.h"

/* The stream that waits for the close of a generator. */
typedef struct
{
  PyObject base;
  GcogenIter iter;
  Thread *busy;
  gboolean with_threads;
  gboolean is_done;
} Closing;

PyTypeObject *cursor_type;

static PyTypeObject *closing_type;
static GQuark consumer_quark, exception_quark;

static Cursor *
get_consumer (GcogenGenerator *generator)
{
  return g_object_get_qdata (G_OBJECT (generator), consumer_quark);
}

static void
clear_iter (GcogenIter *iter, Thread **busy)
{
  PyObject *exception = exception_take ();
  PyThreadState *state;

  *busy = &this_thread;
  state = PyEval_SaveThread ();
  gcogen_iter_clear (iter);
  PyEval_RestoreThread (state);
  *busy = NULL;
  exception_restore (exception);
}

G_NO_INLINE void
cursor_release (Cursor *self)
{
  self->is_evicted = self->busy != NULL;
  if (self->is_evicted || self->state == CURSOR_RELEASED)
    return;

  self->state = CURSOR_RELEASED;
  self->is_direct = FALSE;
  g_object_set_qdata (G_OBJECT (self->generator), consumer_quark, NULL);
  hold_count (&self->hold, -1);
  /* Its owner may drop it on another thread meanwhile. */
  Py_INCREF (&self->base);
  clear_iter (&self->iter, &self->busy);
  Py_DECREF (&self->base);
}

/* Returns whether no cursor holds @generator any more. */
static gboolean
vacate (GcogenGenerator *generator)
{
  Cursor *consumer;

  while ((consumer = get_consumer (generator)) != NULL)
    if (consumer->state == CURSOR_RESTING && consumer->busy == NULL)
      cursor_release (consumer);
    else
      return FALSE;
  return TRUE;
}

static gboolean
acquire (Cursor *self)
{
  GObject *generator = G_OBJECT (self->generator);
  PyObject *exception = g_object_steal_qdata (generator, exception_quark);

  if (exception != NULL)
    return exception_restore (exception) != NULL;
  if (!vacate (self->generator))
    return error_raise_pending () != NULL;

  g_object_set_qdata (generator, consumer_quark, self);
  gcogen_iter_init (&self->iter, self->generator);
  hold_count (&self->hold, 1);
  self->state = CURSOR_RESTING;
  self->status = GCOGEN_STATUS_READY;
  return TRUE;
}

void
cursor_put_exception_back (Cursor *self)
{
  g_object_set_qdata_full (G_OBJECT (self->generator), exception_quark, exception_take (),
                           py_unref_from_c);
  cursor_release (self);
}

static gboolean
poll_cursor (GcogenWaiter *waiter, gpointer owner)
{
  Cursor *self = owner;
  Thread *thread = self->busy;
  GcogenGenerator *outer = thread->asking;
  GcogenRun run;

  if (self->state == CURSOR_RELEASED || self->error != NULL)
    return TRUE;

  thread->asking = self->generator;
  self->status = gcogen_iter_pull (&self->iter, waiter, &run, &self->error);
  self->flags = run.flags;
  self->is_direct = thread->asking == NULL;
  thread->asking = outer;
  if (self->is_direct)
    gcogen_iter_rest (&self->iter);
  return self->status != GCOGEN_STATUS_PENDING;
}

static PyObject *
step_directly (Cursor *self, Thread *thread)
{
  PyObject *item;

  self->busy = thread;
  item = script_generator_step (self->generator, thread);
  self->busy = NULL;
  self->state = is_wait (item) ? CURSOR_WAITING : CURSOR_RESTING;
  self->is_direct = item != NULL;
  if (G_UNLIKELY (self->is_evicted))
    cursor_release (self);
  return item;
}

static G_NO_INLINE PyObject *
ask_library (Cursor *self, Thread *thread)
{
  if (self->state == CURSOR_RELEASED)
    thread_await_leaving (&self->busy);
  if (self->busy != NULL)
    return error_raise_pending ();

  if (self->error != NULL)
    {
      GError *error = g_steal_pointer (&self->error);

      /* A generator that has another consumer is not ours to close. */
      if (g_error_matches (error, G_IO_ERROR, G_IO_ERROR_PENDING))
        self->status = GCOGEN_STATUS_END;
      cursor_release (self);
      return error_raise (error);
    }
  if (self->state != CURSOR_RELEASED && self->status == GCOGEN_STATUS_END)
    {
      cursor_release (self);
      return NULL;
    }

  if (self->is_evicted)
    cursor_release (self);
  if (self->state == CURSOR_RELEASED && !acquire (self))
    {
      self->status = GCOGEN_STATUS_END;
      return NULL;
    }

  self->state = CURSOR_WAITING;
  if (thread_must_give_way (thread))
    return wait_get_turn ();
  return wait_new (self, poll_cursor, &self->busy);
}

PyObject *
cursor_next (Cursor *self)
{
  Thread *thread = &this_thread;
  PyObject *item;

  if (cursor_has_lent (self))
    {
      if (G_UNLIKELY (thread_is_preempted (thread)))
        return wait_get_turn ();
      item = cursor_take_lent (self, thread);
      thread->is_flushed =
        self->iter.cursor == self->iter.limit && self->flags & GCOGEN_RUN_FLUSHED;
      return item;
    }
  if (self->is_direct && self->busy == NULL && (item = step_directly (self, thread)) != NULL)
    return item;
  return ask_library (self, thread);
}

Cursor *
cursor_new (PyObject *wrapper)
{
  GcogenGenerator *generator;
  Cursor *self;

  if (!parse_generator (wrapper, &generator)
      || (self = (Cursor *) PyType_GenericAlloc (cursor_type, 0)) == NULL)
    return NULL;
  self->generator = g_object_ref (generator);
  hold_init (&self->hold, wrapper);
  self->type = gcogen_element_type_get (gcogen_generator_get_element_type (generator));
  self->read = element_get_reader (self->type);
  self->status = GCOGEN_STATUS_READY;
  return self;
}

static PyObject *
cursor_construct (PyTypeObject *type, PyObject *args, PyObject *keywords)
{
  PyObject *wrapper;

  return PyArg_ParseTuple (args, "O", &wrapper) ? (PyObject *) cursor_new (wrapper) : NULL;
}

static int
cursor_traverse (Cursor *self, visitproc visit, void *arg)
{
  return hold_traverse (&self->hold, visit, arg);
}

static void
cursor_dealloc (Cursor *self)
{
  PyObject *exception;
  PyThreadState *state;

  PyObject_GC_UnTrack (self);
  exception = exception_take ();
  if (self->state != CURSOR_RELEASED)
    {
      g_object_set_qdata (G_OBJECT (self->generator), consumer_quark, NULL);
      hold_count (&self->hold, -1);
    }
  hold_clear (&self->hold);
  state = PyEval_SaveThread ();
  gcogen_iter_clear (&self->iter);
  g_clear_error (&self->error);
  g_object_unref (self->generator);
  PyEval_RestoreThread (state);
  exception_restore (exception);
  free_instance (self);
}

/* The close comes first, since it wakes a consumer that is waiting. */
static void
close_and_evict (GcogenGenerator *generator)
{
  PyThreadState *state = PyEval_SaveThread ();
  Cursor *consumer;

  gcogen_generator_start_close (generator);
  PyEval_RestoreThread (state);
  consumer = get_consumer (generator);
  if (consumer != NULL)
    cursor_release (consumer);
}

static gboolean
poll_closing (GcogenWaiter *waiter, gpointer owner)
{
  Closing *self = owner;

  self->is_done =
    self->is_done || gcogen_iter_poll_cleanup (&self->iter, waiter, self->with_threads);
  return self->is_done;
}

static PyObject *
closing_next (Closing *self)
{
  return self->is_done ? NULL : wait_new (self, poll_closing, &self->busy);
}

static void
closing_dealloc (Closing *self)
{
  clear_iter (&self->iter, &self->busy);
  free_instance (self);
}

static PyObject *
closing_new (GcogenGenerator *generator, gboolean with_threads)
{
  Closing *self = (Closing *) PyType_GenericAlloc (closing_type, 0);

  if (self == NULL)
    return NULL;
  gcogen_iter_init (&self->iter, generator);
  self->with_threads = with_threads;
  return &self->base;
}

static PyObject *
cursor_stop (Cursor *self, PyObject *unused)
{
  if (self->status == GCOGEN_STATUS_END)
    return PyTuple_New (0);
  close_and_evict (self->generator);
  return closing_new (self->generator, FALSE);
}

static PyObject *
vacate_generator (PyObject *module, PyObject *object)
{
  GcogenGenerator *generator;

  if (!parse_generator (object, &generator))
    return NULL;
  vacate (generator);
  Py_RETURN_NONE;
}

static PyObject *
start_close (PyObject *module, PyObject *object)
{
  GcogenGenerator *generator;
  Cursor *consumer;

  if (!parse_generator (object, &generator))
    return NULL;
  close_and_evict (generator);
  consumer = get_consumer (generator);
  if (consumer != NULL && consumer->busy == &this_thread)
    Py_RETURN_NONE;
  return closing_new (generator, TRUE);
}

/* In Python, a signal handler could raise here, and the exception would be lost. */
static PyObject *
on_collection (PyObject *module, PyObject *args)
{
  GPtrArray *garbage;
  PyThreadState *state;
  const char *phase;
  PyObject *details;

  if (!PyArg_ParseTuple (args, "sO", &phase, &details))
    return NULL;
  if (g_str_equal (phase, "start"))
    keepers_begin_collection ();
  else if ((garbage = keepers_end_collection ()) != NULL)
    {
      for (guint i = 0; i < garbage->len; i++)
        close_and_evict (garbage->pdata[i]);
      state = PyEval_SaveThread ();
      g_ptr_array_unref (garbage);
      PyEval_RestoreThread (state);
    }
  Py_RETURN_NONE;
}

gboolean
cursor_set_up (PyObject *module)
{
  static PyMethodDef functions[] = {
    { "vacate", vacate_generator, METH_O,
      "Makes a loop at rest let go of a generator. If it goes on, it takes the next elements." },
    { "start_close", start_close, METH_O,
      "Closes a generator. Gives a stream that waits for its cleanup; or None, from inside it." },
    { "on_collection", on_collection, METH_VARARGS,
      "For gc.callbacks: closes the generators that are only in cycles." },
    { NULL },
  };
  static PyMethodDef methods[] = {
    { "stop", (PyCFunction) cursor_stop, METH_NOARGS,
      "Closes the generator, and gives a stream that waits for its cleanup." },
    { NULL },
  };
  static PyType_Slot cursor_slots[] = {
    { Py_tp_doc, (void *) "Cursor(generator): the stream of the elements of a generator." },
    { Py_tp_new, cursor_construct },
    { Py_tp_dealloc, cursor_dealloc },
    { Py_tp_traverse, cursor_traverse },
    { Py_tp_iter, PyObject_SelfIter },
    { Py_tp_iternext, cursor_next },
    { Py_tp_methods, methods },
    { 0 },
  };
  static PyType_Slot closing_slots[] = {
    { Py_tp_dealloc, closing_dealloc },
    { Py_tp_iter, PyObject_SelfIter },
    { Py_tp_iternext, closing_next },
    { 0 },
  };

  consumer_quark = g_quark_from_static_string ("gcogen-python-consumer");
  exception_quark = g_quark_from_static_string ("gcogen-python-exception");
  cursor_type = add_type (module, "gi.overrides._gi_gcogen.Cursor", sizeof (Cursor), cursor_slots);
  closing_type =
    add_type (module, "gi.overrides._gi_gcogen.Closing", sizeof (Closing), closing_slots);
  return cursor_type != NULL && closing_type != NULL
         && PyModule_AddFunctions (module, functions) == 0;
}
