/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* A generator whose elements come from a stream in Python. */

#include "script-generator.h"

#include "elements.h"
#include "exceptions.h"
#include "keeper.h"

#define MAX_DEPTH 1000

typedef struct
{
  GcogenBaseGenerator parent_instance;

  const GcogenElementType *type;
  gboolean is_checked; /* the items are a user's, and may not fit the type */
  PyObject *run;       /* (nullable): the run() of the context that the streams belong in */
  PyObject *items;     /* a stream; then the closing; then NULL */
  iternextfunc next;   /* that of its type */
  PyObject *failure;   /* what it has raised */
  PyObject *closing;   /* a stream of nothing but waits, which cleans up */
  gboolean is_adopted; /* see Cleanup.adopt() */

  GPtrArray *sources;
  GList link; /* in open_generators */
  Thread *last_thread;
  gboolean is_running;
  GcogenWaiter *closer; /* waits for that to end */

  gpointer element; /* lent to C */
  gboolean has_element;
} GcogenPythonGenerator;

/* One call of a virtual. */
typedef struct
{
  GcogenPythonGenerator *self;
  GcogenWaiter *waiter;
  GcogenRun *run;
  GError **error;
  GcogenStatus status;
} Call;

static GQuark cleanup_quark;
static GQueue open_generators; /* newest first */

PyObject *
object_peek_cleanup (gpointer object)
{
  return g_object_get_qdata (object, cleanup_quark);
}

void
object_set_cleanup (gpointer object, PyObject *cleanup)
{
  g_object_set_qdata_full (object, cleanup_quark, Py_XNewRef (cleanup),
                           cleanup != NULL ? py_unref_from_c : NULL);
}

G_NO_INLINE PyObject *
generator_raise_cleanup_failure (GcogenGenerator *generator)
{
  PyObject *cleanup = object_peek_cleanup (generator);
  PyObject *exception;

  if (cleanup == NULL)
    return NULL;

  exception = exception_take ();
  Py_XDECREF (
    PyObject_CallMethod (cleanup, "raise_failure", "(O)", exception != NULL ? exception : Py_None));
  if (PyErr_Occurred () == NULL)
    return exception_restore (exception);
  Py_XDECREF (exception);
  exception_disguise_stop ();
  return NULL;
}

/* The items are over, with the exception that is set, if any. The cleanup comes before the outcome is
 * reported, so that what it raises can take the outcome's place, as that of a `finally` does. */
static G_NO_INLINE void
finish (GcogenPythonGenerator *self)
{
  g_autoptr (PyObject) items = g_steal_pointer (&self->items);

  if (PyErr_ExceptionMatches (PyExc_StopIteration))
    PyErr_Clear ();
  if (items != self->closing)
    {
      self->items = Py_NewRef (self->closing);
      self->next = PyType_GetSlot (Py_TYPE (self->closing), Py_tp_iternext);
    }
  else if (PyErr_Occurred () == NULL)
    {
      exception_restore (g_steal_pointer (&self->failure));
      generator_raise_cleanup_failure ((GcogenGenerator *) self);
    }
  Py_XDECREF (self->failure);
  self->failure = exception_take ();
}

static G_NO_INLINE PyObject *
begin_cleanup (GcogenPythonGenerator *self)
{
  PyObject *wait = NULL;

  do
    finish (self);
  while (self->items != NULL && (wait = self->next (self->items)) == NULL);
  return wait;
}

/* A close has come during a step. Nobody may be waiting for it, so what can be done is done here. */
static G_NO_INLINE void
answer_closer (GcogenPythonGenerator *self)
{
  g_autoptr (GcogenWaiter) closer = NULL;

  if (self->items != NULL && self->items != self->closing)
    Py_XDECREF (begin_cleanup (self));
  closer = g_steal_pointer (&self->closer);
  gcogen_waiter_wake (closer);
}

static inline PyObject *
take_item (GcogenPythonGenerator *self, Thread *thread)
{
  PyObject *item = NULL;

  if (self->items == NULL)
    return NULL;

  self->is_running = TRUE;
  self->last_thread = thread;
  if (G_LIKELY (thread->depth++ < MAX_DEPTH))
    item = self->next (self->items);
  else
    PyErr_Format (PyExc_RecursionError, "more than %d generators pull from one another", MAX_DEPTH);
  thread->depth--;
  if (G_UNLIKELY (item == NULL))
    item = begin_cleanup (self);
  if (G_UNLIKELY (self->closer != NULL))
    answer_closer (self);
  self->is_running = FALSE;
  return item;
}

PyObject *
script_generator_step (GcogenGenerator *generator, Thread *thread)
{
  GcogenPythonGenerator *self = (GcogenPythonGenerator *) generator;
  PyObject *item = take_item (self, thread);
  PyObject *coerced;

  if (G_LIKELY (!self->is_checked) || item == NULL || is_wait (item))
    return item;

  coerced = element_coerce (self->type, item);
  if (coerced == NULL)
    finish (self);
  Py_DECREF (item);
  return coerced;
}

/* Returns GCOGEN_STATUS_READY if the stream is to be asked again, and takes @item. */
static GcogenStatus
poll_wait (PyObject *item, GcogenWaiter *waiter)
{
  g_autoptr (PyObject) owned = item;
  Wait *wait = (Wait *) item;
  PyThreadState *state;
  gboolean is_done;

  if (wait->owner == NULL)
    return GCOGEN_STATUS_READY;
  state = wait_begin (wait);
  if (state == NULL)
    return GCOGEN_STATUS_ERROR;
  is_done = wait->poll (waiter, wait->owner);
  if (!wait_end (wait, state))
    return GCOGEN_STATUS_ERROR;
  return is_done ? GCOGEN_STATUS_READY : GCOGEN_STATUS_PENDING;
}

static void
clear_element (GcogenPythonGenerator *self)
{
  if (self->has_element)
    gcogen_element_type_clear (self->type, self->element, 1);
  self->has_element = FALSE;
}

static GcogenStatus
pull_item (Call *call)
{
  GcogenPythonGenerator *self = call->self;
  PyObject *item;

  clear_element (self);
  while (is_wait (item = take_item (self, &this_thread)))
    {
      gboolean is_turn = ((Wait *) item)->owner == NULL;
      GcogenStatus status = poll_wait (item, call->waiter);

      if (status == GCOGEN_STATUS_ERROR)
        finish (self);
      else if (status == GCOGEN_STATUS_PENDING || is_turn)
        return status;
    }

  if (item != NULL)
    {
      GcogenRunFlags flags = this_thread.is_flushed ? GCOGEN_RUN_FLUSHED : GCOGEN_RUN_NONE;

      if (self->element == NULL)
        self->element = g_malloc (self->type->size);
      self->has_element = element_from_object (self->type, item, !self->is_checked, self->element);
      if (!self->has_element)
        finish (self);
      Py_DECREF (item);
      *call->run = (GcogenRun) { self->element, self->has_element, GCOGEN_RUN_OWNED | flags };
      return GCOGEN_STATUS_READY;
    }

  if (self->failure == NULL)
    return GCOGEN_STATUS_END;
  exception_restore (g_steal_pointer (&self->failure));
  g_propagate_error (call->error, error_from_exception ());
  return GCOGEN_STATUS_ERROR;
}

static void
offer_for_adoption (GcogenPythonGenerator *self)
{
  PyObject *cleanup = object_peek_cleanup (self);
  PyObject *closing = PyObject_CallMethod (cleanup, "adopt", "(O)", self->closing);
  g_autoptr (PyObject) old = closing != NULL ? self->closing : NULL;

  self->is_adopted = TRUE;
  if (closing != NULL)
    self->closing = closing;
}

static GcogenStatus
clean_up (Call *call)
{
  GcogenPythonGenerator *self = call->self;
  PyThreadState *state;
  PyObject *item;

  if (self->is_running)
    {
      gcogen_waiter_set (&self->closer, call->waiter);
      return GCOGEN_STATUS_PENDING;
    }

  /* A cleanup is not preempted. */
  this_thread.consumer.waiter = NULL;
  clear_element (self);
  Py_CLEAR (self->items);
  while ((item = PyIter_Next (self->closing)) != NULL)
    {
      GcogenStatus status = poll_wait (item, call->waiter);

      if (status == GCOGEN_STATUS_PENDING && self->is_adopted)
        return status;
      if (status == GCOGEN_STATUS_PENDING)
        offer_for_adoption (self);
      if (PyErr_Occurred () != NULL)
        PyErr_WriteUnraisable (self->closing);
    }
  if (PyErr_Occurred () != NULL)
    PyErr_WriteUnraisable (self->closing);

  for (guint i = 0; i < self->sources->len; i++)
    gcogen_waiter_inherit_threads (call->waiter, self->sources->pdata[i]);
  keeper_remove ((GcogenGenerator *) self);
  state = PyEval_SaveThread ();
  g_clear_pointer (&self->sources, g_ptr_array_unref);
  PyEval_RestoreThread (state);

  g_queue_unlink (&open_generators, &self->link);
  Py_CLEAR (self->closing);
  Py_CLEAR (self->failure);
  g_clear_pointer (&self->element, g_free);
  return GCOGEN_STATUS_END;
}

static inline void
dispatch (Call *call)
{
  Thread *thread = &this_thread;
  Consumer outer = thread->consumer;

  thread->consumer = (Consumer) { call->waiter, 0, outer.is_blocking };
  call->status = call->run != NULL ? pull_item (call) : clean_up (call);
  thread->consumer = outer;
}

static PyObject *
dispatch_in_context (PyObject *capsule, PyObject *unused)
{
  dispatch (PyCapsule_GetPointer (capsule, NULL));
  Py_RETURN_NONE;
}

static void
run_in_context (Call *call)
{
  static PyMethodDef method = { "step", dispatch_in_context, METH_NOARGS };
  g_autoptr (PyObject) capsule = PyCapsule_New (call, NULL, NULL);
  g_autoptr (PyObject) step = capsule != NULL ? PyCFunction_New (&method, capsule) : NULL;

  Py_XDECREF (step != NULL ? PyObject_CallFunctionObjArgs (call->self->run, step, NULL) : NULL);
  if (call->run == NULL && call->status == GCOGEN_STATUS_END)
    Py_CLEAR (call->self->run);
}

static GcogenStatus
enter_python (Call *call)
{
  Callback callback;

  if (!callback_enter (&callback))
    return GCOGEN_STATUS_END;
  if (call->self->run != NULL)
    run_in_context (call);
  else
    dispatch (call);
  callback_leave (&callback);
  return call->status;
}

static GcogenStatus
python_generator_pull (GcogenGenerator *generator, GcogenWaiter *waiter, GcogenRun *run,
                       GError **error)
{
  GcogenPythonGenerator *self = (GcogenPythonGenerator *) generator;
  Thread *thread = &this_thread;

  *run = (GcogenRun) { NULL };
  if (thread->asking == generator && self->items != NULL)
    {
      thread->asking = NULL;
      return GCOGEN_STATUS_READY;
    }
  return enter_python (&(Call) { self, waiter, run, error, GCOGEN_STATUS_ERROR });
}

static gboolean
python_generator_close (GcogenGenerator *generator, GcogenWaiter *waiter)
{
  Call call = { (GcogenPythonGenerator *) generator, waiter, NULL, NULL, GCOGEN_STATUS_END };

  return enter_python (&call) != GCOGEN_STATUS_PENDING;
}

GCOGEN_DEFINE_GENERATOR_TYPE (GcogenPythonGenerator, python_generator, python_generator_pull,
                              python_generator_close)

static int
traverse (GcogenGenerator *generator, visitproc visit, void *arg)
{
  GcogenPythonGenerator *self = (GcogenPythonGenerator *) generator;

  Py_VISIT (self->run);
  Py_VISIT (self->items);
  Py_VISIT (self->closing);
  return 0;
}

static PyObject *
create_generator (PyObject *module, PyObject *args)
{
  PyObject *items, *closing, *run, *wrappers;
  g_autoptr (GPtrArray) sources = g_ptr_array_new_with_free_func (g_object_unref);
  g_autoptr (PyObject) wrapper = NULL;
  const GcogenElementType *type;
  GcogenPythonGenerator *self;
  gboolean is_checked;

  if (!PyArg_ParseTuple (args, "OOO&pOO!", &items, &closing, parse_element_type, &type, &is_checked,
                         &run, &PyTuple_Type, &wrappers))
    return NULL;
  if (!PyIter_Check (items) || !PyIter_Check (closing))
    return PyErr_Format (PyExc_TypeError, "a stream is an iterator");
  for (Py_ssize_t i = 0; i < PyTuple_Size (wrappers); i++)
    {
      GcogenGenerator *source;

      if (!parse_generator (PyTuple_GetItem (wrappers, i), &source))
        return NULL;
      g_ptr_array_add (sources, g_object_ref (source));
    }

  self = gcogen_base_generator_new (python_generator_get_type (), type->gtype);
  self->type = type;
  self->is_checked = is_checked && type->gtype != G_TYPE_VALUE;
  self->items = Py_NewRef (items);
  self->next = PyType_GetSlot (Py_TYPE (items), Py_tp_iternext);
  self->closing = Py_NewRef (closing);
  self->run = run != Py_None ? Py_NewRef (run) : NULL;
  self->sources = g_steal_pointer (&sources);
  self->link.data = self;
  g_queue_push_head_link (&open_generators, &self->link);
  wrapper = wrap_object (self);
  if (wrapper == NULL || keeper_add ((GcogenGenerator *) self, traverse, wrappers) == NULL)
    return NULL;
  return g_steal_pointer (&wrapper);
}

static PyObject *
list_open_generators (PyObject *module, PyObject *unused)
{
  g_autoptr (GPtrArray) found = g_ptr_array_new_with_free_func (g_object_unref);
  g_autoptr (PyObject) list = NULL;

  /* Making an object can run the collector, which changes the queue. */
  for (GList *link = open_generators.head; link != NULL; link = link->next)
    if (((GcogenPythonGenerator *) link->data)->last_thread == &this_thread)
      g_ptr_array_add (found, g_object_ref (link->data));

  list = PyList_New (0);
  for (guint i = 0; list != NULL && i < found->len; i++)
    {
      g_autoptr (PyObject) wrapper = pygobject_new (found->pdata[i]);

      if (wrapper == NULL || PyList_Append (list, wrapper) < 0)
        return NULL;
    }
  return g_steal_pointer (&list);
}

static PyObject *
get_cleanup (PyObject *module, PyObject *object)
{
  GcogenGenerator *generator;
  PyObject *cleanup;

  if (!parse_generator (object, &generator))
    return NULL;
  cleanup = object_peek_cleanup (generator);
  return Py_NewRef (cleanup != NULL ? cleanup : Py_None);
}

static PyObject *
set_cleanup (PyObject *module, PyObject *args)
{
  GcogenGenerator *generator;
  PyObject *cleanup;

  if (!PyArg_ParseTuple (args, "O&O", parse_generator, &generator, &cleanup))
    return NULL;
  object_set_cleanup (generator, cleanup);
  Py_RETURN_NONE;
}

gboolean
script_generator_set_up (PyObject *module)
{
  static PyMethodDef functions[] = {
    { "create_generator", create_generator, METH_VARARGS,
      "create_generator(items, closing, gtype, is_checked, run, sources)" },
    { "list_open_generators", list_open_generators, METH_NOARGS,
      "Gives the generators in Python that are open, and that this thread has pulled last." },
    { "get_cleanup", get_cleanup, METH_O, "Gives the Cleanup of a generator, or None." },
    { "set_cleanup", set_cleanup, METH_VARARGS, "Sets the Cleanup of a generator." },
    { NULL },
  };

  cleanup_quark = g_quark_from_static_string ("gcogen-python-cleanup");
  return PyModule_AddFunctions (module, functions) == 0;
}
