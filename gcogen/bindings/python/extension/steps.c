/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Python's iterators, plain and asynchronous, as streams. */

#include "steps.h"

#include "wait.h"

typedef struct
{
  PyObject base;
  PyObject *iterator;
  iternextfunc next; /* that of its type */
  gboolean may_block;
} Steps;

/* An asynchronous iterator belongs to a task of its own, so that its timeouts and context variables
 * hold, and a consumer's cancellation loses nothing. A turn of the event loop for each element would
 * cost a hundred times the element. So while that task is idle, the consumer takes the step in its
 * name, as an eager task does, and hands it over only if the iterator really waits. */
typedef struct
{
  PyObject base;
  PyObject *producer; /* an AsyncProducer */
  PyObject *loop;     /* the rest is NULL unless the task is idle */
  PyObject *task;
  PyObject *run; /* that of the task's context */
  PyObject *iterator;
  Thread *thread;
} AsyncSteps;

/* asyncio's means to do so. Python 3.11 has a dictionary from loops to their current tasks; later
 * versions have a function to ask and one to swap. */
static PyObject *current_tasks, *get_current_task, *swap_current_task, *get_running_loop;

static PyObject *take_step_function;

static PyObject *
steps_next (Steps *self)
{
  Thread *thread = &this_thread;
  PyObject *item;

  if (G_UNLIKELY (thread_must_give_way (thread)))
    return wait_get_turn ();
  item = self->next (self->iterator);
  thread->is_flushed = self->may_block;
  return item;
}

static PyObject *
steps_stop (Steps *self, PyObject *unused)
{
  if (PyObject_HasAttrString (self->iterator, "close"))
    Py_XDECREF (PyObject_CallMethod (self->iterator, "close", NULL));
  return PyErr_Occurred () == NULL ? PyTuple_New (0) : NULL;
}

static PyObject *
steps_construct (PyTypeObject *type, PyObject *args, PyObject *keywords)
{
  PyObject *iterable;
  gboolean may_block;
  g_autoptr (PyObject) iterator = NULL;
  Steps *self;

  if (!PyArg_ParseTuple (args, "Op", &iterable, &may_block)
      || (iterator = PyObject_GetIter (iterable)) == NULL
      || (self = (Steps *) PyType_GenericAlloc (type, 0)) == NULL)
    return NULL;
  self->next = PyType_GetSlot (Py_TYPE (iterator), Py_tp_iternext);
  self->iterator = g_steal_pointer (&iterator);
  self->may_block = may_block;
  return &self->base;
}

static int
steps_traverse (Steps *self, visitproc visit, void *arg)
{
  Py_VISIT (self->iterator);
  return 0;
}

static void
steps_dealloc (Steps *self)
{
  PyObject_GC_UnTrack (self);
  Py_DECREF (self->iterator);
  free_instance (self);
}

static PyObject *
async_steps_clear (AsyncSteps *self, PyObject *unused)
{
  Py_CLEAR (self->loop);
  Py_CLEAR (self->task);
  Py_CLEAR (self->run);
  Py_CLEAR (self->iterator);
  Py_RETURN_NONE;
}

static PyObject *
get_awaiter (PyObject *iterator)
{
  unaryfunc anext = PyType_GetSlot (Py_TYPE (iterator), Py_am_anext);
  g_autoptr (PyObject) awaitable = anext (iterator);
  unaryfunc await = awaitable != NULL ? PyType_GetSlot (Py_TYPE (awaitable), Py_am_await) : NULL;

  /* A generator that types.coroutine() has marked is its own awaiter. */
  return await != NULL ? await (awaitable) : g_steal_pointer (&awaitable);
}

/* Runs in the task's name and context. Gives an element, or the Wait for the task to finish the step. */
static PyObject *
take_step (PyObject *unused, PyObject *object)
{
  AsyncSteps *self = (AsyncSteps *) object;
  g_autoptr (PyObject) awaiter = get_awaiter (self->iterator);
  g_autoptr (PyObject) result = NULL;
  g_autoptr (PyObject) exception = NULL;
  PySendResult outcome = awaiter != NULL ? PyIter_Send (awaiter, Py_None, &result) : PYGEN_ERROR;

  if (G_LIKELY (outcome == PYGEN_RETURN))
    return g_steal_pointer (&result);
  if (outcome == PYGEN_NEXT)
    return PyObject_CallMethod (self->producer, "adopt", "OO", awaiter, result);
  exception = exception_take ();
  return PyObject_CallMethod (self->producer, "fail", "(O)", exception);
}

/* Gives None if there is none. */
static PyObject *
find_current_task (PyObject *loop)
{
  PyObject *task;

  if (current_tasks == Py_None)
    return PyObject_Vectorcall (get_current_task, &loop, 1, NULL);
  task = PyDict_GetItem (current_tasks, loop);
  return Py_NewRef (task != NULL ? task : Py_None);
}

static gboolean
set_current_task (PyObject *loop, PyObject *task)
{
  g_autoptr (PyObject) old = NULL;

  if (current_tasks == Py_None)
    return (old = PyObject_Vectorcall (swap_current_task, (PyObject *[]) { loop, task }, 2, NULL))
           != NULL;
  if (task == Py_None)
    return PyDict_DelItem (current_tasks, loop) == 0;
  return PyDict_SetItem (current_tasks, loop, task) == 0;
}

static PyObject *
step_as_task (AsyncSteps *self, PyObject *outer_task)
{
  g_autoptr (PyObject) loop = Py_NewRef (self->loop);
  g_autoptr (PyObject) run = Py_NewRef (self->run);
  PyObject *item, *exception;

  if (!set_current_task (loop, self->task))
    return NULL;
  item = PyObject_Vectorcall (run, (PyObject *[]) { take_step_function, &self->base }, 2, NULL);
  exception = item == NULL ? exception_take () : NULL;
  if (!set_current_task (loop, outer_task))
    Py_CLEAR (item);
  exception_restore (exception);
  return item;
}

static PyObject *
async_steps_next (AsyncSteps *self)
{
  Thread *thread = &this_thread;
  g_autoptr (PyObject) outer_task = NULL;
  g_autoptr (PyObject) running_loop = NULL;
  PyObject *item;

  if (G_UNLIKELY (thread_must_give_way (thread)))
    return wait_get_turn ();

  /* Only a loop that is running has a current task, and that is the cheaper question. */
  if (self->loop != NULL && self->thread == thread && !thread->consumer.is_blocking)
    {
      outer_task = find_current_task (self->loop);
      if (outer_task == NULL
          || (outer_task == Py_None
              && (running_loop = PyObject_CallNoArgs (get_running_loop)) == NULL))
        return NULL;
    }

  if (outer_task != NULL && (outer_task != Py_None || running_loop == self->loop))
    item = step_as_task (self, outer_task);
  else
    item = PyObject_CallMethod (self->producer, "take", NULL);
  thread->is_flushed = FALSE;
  return item;
}

static PyObject *
async_steps_allow (AsyncSteps *self, PyObject *args)
{
  PyObject *loop, *task, *run, *iterator;

  if (!PyArg_ParseTuple (args, "OOOO", &loop, &task, &run, &iterator))
    return NULL;
  Py_DECREF (async_steps_clear (self, NULL));
  self->loop = Py_NewRef (loop);
  self->task = Py_NewRef (task);
  self->run = Py_NewRef (run);
  self->iterator = Py_NewRef (iterator);
  self->thread = &this_thread;
  Py_RETURN_NONE;
}

static PyObject *
async_steps_construct (PyTypeObject *type, PyObject *args, PyObject *keywords)
{
  PyObject *producer;
  AsyncSteps *self;

  if (!PyArg_ParseTuple (args, "O", &producer)
      || (self = (AsyncSteps *) PyType_GenericAlloc (type, 0)) == NULL)
    return NULL;
  self->producer = Py_NewRef (producer);
  return &self->base;
}

static int
async_steps_traverse (AsyncSteps *self, visitproc visit, void *arg)
{
  Py_VISIT (self->producer);
  Py_VISIT (self->task);
  Py_VISIT (self->run);
  Py_VISIT (self->iterator);
  return 0;
}

static void
async_steps_dealloc (AsyncSteps *self)
{
  PyObject_GC_UnTrack (self);
  Py_DECREF (async_steps_clear (self, NULL));
  Py_DECREF (self->producer);
  free_instance (self);
}

static PyObject *
set_task_functions (PyObject *module, PyObject *args)
{
  if (!PyArg_ParseTuple (args, "OOOO", &current_tasks, &get_current_task, &swap_current_task,
                         &get_running_loop))
    return NULL;
  /* The tuple keeps them for good. */
  Py_INCREF (args);
  Py_RETURN_NONE;
}

gboolean
steps_set_up (PyObject *module)
{
  static PyMethodDef step_method = { "take_step", take_step, METH_O };
  static PyMethodDef functions[] = {
    { "set_task_functions", set_task_functions, METH_VARARGS,
      "Takes asyncio's current_tasks, current_task, swap_current_task and get_running_loop." },
    { NULL },
  };
  static PyMethodDef methods[] = {
    { "stop", (PyCFunction) steps_stop, METH_NOARGS, "Closes the iterator, if it can be closed." },
    { NULL },
  };
  static PyType_Slot slots[] = {
    { Py_tp_doc, (void *) "Steps(iterable, may_block): the stream of its elements." },
    { Py_tp_new, steps_construct },
    { Py_tp_dealloc, steps_dealloc },
    { Py_tp_traverse, steps_traverse },
    { Py_tp_iter, PyObject_SelfIter },
    { Py_tp_iternext, steps_next },
    { Py_tp_methods, methods },
    { 0 },
  };
  static PyMethodDef async_methods[] = {
    { "allow", (PyCFunction) async_steps_allow, METH_VARARGS,
      "allow(loop, task, run, iterator): lets consumers on this thread step the iterator." },
    { "forbid", (PyCFunction) async_steps_clear, METH_NOARGS, "Makes them ask the producer." },
    { NULL },
  };
  static PyType_Slot async_slots[] = {
    { Py_tp_doc, (void *) "AsyncSteps(producer): the stream of an AsyncProducer." },
    { Py_tp_new, async_steps_construct },
    { Py_tp_dealloc, async_steps_dealloc },
    { Py_tp_traverse, async_steps_traverse },
    { Py_tp_iter, PyObject_SelfIter },
    { Py_tp_iternext, async_steps_next },
    { Py_tp_methods, async_methods },
    { 0 },
  };

  take_step_function = PyCFunction_New (&step_method, NULL);
  return take_step_function != NULL
         && add_type (module, "gi.overrides._gi_gcogen.Steps", sizeof (Steps), slots) != NULL
         && add_type (module, "gi.overrides._gi_gcogen.AsyncSteps", sizeof (AsyncSteps),
                      async_slots)
              != NULL
         && PyModule_AddFunctions (module, functions) == 0;
}
