/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* What __anext__() gives: a coroutine that needs no frame unless it has to wait. */

#include "next.h"

typedef struct
{
  PyObject base;
  const NextFuncs *funcs;
  PyObject *owner; /* NULL once it is over */
  PyObject *coroutine;
} Next;

static PyTypeObject *next_type;

PyObject *
next_new (const NextFuncs *funcs, PyObject *owner)
{
  Next *self = PyObject_New (Next, next_type);

  if (self == NULL)
    return NULL;
  self->funcs = funcs;
  self->owner = Py_NewRef (owner);
  self->coroutine = NULL;
  return &self->base;
}

static void
finish (Next *self)
{
  if (G_UNLIKELY (self->coroutine != NULL))
    {
      PyObject *exception = exception_take ();

      Py_CLEAR (self->coroutine);
      self->funcs->end (self->owner);
      exception_restore (exception);
    }
  Py_CLEAR (self->owner);
}

static PySendResult
next_send (Next *self, PyObject *value, PyObject **result)
{
  PySendResult outcome;

  if (self->owner == NULL)
    *result = PyErr_Format (PyExc_RuntimeError, "cannot reuse an __anext__() that was awaited");
  else if (self->coroutine == NULL)
    *result = self->funcs->begin (self->owner, &self->coroutine);

  if (self->coroutine != NULL)
    outcome = PyIter_Send (self->coroutine, value, result);
  else
    outcome = *result != NULL ? PYGEN_RETURN : PYGEN_ERROR;
  if (outcome != PYGEN_NEXT)
    finish (self);
  return outcome;
}

static PyObject *
next_call_send (Next *self, PyObject *value)
{
  g_autoptr (PyObject) result = NULL;
  g_autoptr (PyObject) stop = NULL;

  if (next_send (self, value, &result) != PYGEN_RETURN)
    return g_steal_pointer (&result);

  /* Given as it is, a tuple or an exception would be taken for the arguments or the instance. */
  stop = PyObject_CallFunctionObjArgs (PyExc_StopIteration, result, NULL);
  if (stop != NULL)
    PyErr_SetObject (PyExc_StopIteration, stop);
  return NULL;
}

static PyObject *
next_iterate (Next *self)
{
  return next_call_send (self, Py_None);
}

static PyObject *
next_throw (Next *self, PyObject *args)
{
  PyObject *kind, *value = NULL, *traceback = NULL;
  PyObject *result = NULL;

  if (!PyArg_ParseTuple (args, "O|OO", &kind, &value, &traceback))
    return NULL;
  if (self->coroutine != NULL)
    result = PyObject_CallMethod (self->coroutine, "throw", "O", args);
  else if (PyExceptionInstance_Check (kind))
    exception_restore (Py_NewRef (kind));
  else
    PyErr_SetObject (kind, value);
  if (result == NULL)
    finish (self);
  return result;
}

static PyObject *
next_close (Next *self, PyObject *unused)
{
  finish (self);
  Py_RETURN_NONE;
}

static void
next_dealloc (Next *self)
{
  finish (self);
  free_instance (self);
}

gboolean
next_set_up (PyObject *module)
{
  static PyMethodDef methods[] = {
    { "send", (PyCFunction) next_call_send, METH_O, "As a coroutine's send()." },
    { "throw", (PyCFunction) next_throw, METH_VARARGS, "As a coroutine's throw()." },
    { "close", (PyCFunction) next_close, METH_NOARGS, "As a coroutine's close()." },
    { NULL },
  };
  static PyType_Slot slots[] = {
    { Py_tp_dealloc, next_dealloc },
    { Py_am_await, PyObject_SelfIter },
    { Py_am_send, next_send },
    { Py_tp_iter, PyObject_SelfIter },
    { Py_tp_iternext, next_iterate },
    { Py_tp_methods, methods },
    { 0 },
  };

  next_type = add_type (module, "gi.overrides._gi_gcogen.Next", sizeof (Next), slots);
  return next_type != NULL;
}
