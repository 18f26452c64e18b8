/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* A GcogenPushHandle with Python's objects, exceptions and functions. */

#include "push-handle.h"

#include "elements.h"
#include "exceptions.h"
#include "script-generator.h"

static int
parse_handle (PyObject *object, GcogenPushHandle **handle)
{
  *handle = unwrap_object (object, GCOGEN_TYPE_PUSH_HANDLE);
  return *handle != NULL;
}

static PyObject *
push (PyObject *module, PyObject *args)
{
  PyObject *object;
  GcogenPushHandle *handle;
  const GcogenElementType *type;
  g_autofree gpointer element = NULL;
  PyThreadState *state;
  gboolean is_open;

  if (!PyArg_ParseTuple (args, "O&O", parse_handle, &handle, &object))
    return NULL;

  type = gcogen_element_type_get (gcogen_push_handle_get_element_type (handle));
  element = g_malloc (type->size);
  if (!element_from_object (type, object, FALSE, element))
    return NULL;
  state = PyEval_SaveThread ();
  is_open = gcogen_push_handle_push_take (handle, type->gtype, element, 1, NULL);
  PyEval_RestoreThread (state);
  return PyBool_FromLong (is_open);
}

static void
fail_with_exception (GcogenPushHandle *handle)
{
  g_autoptr (GError) error = error_from_exception ();
  PyThreadState *state = PyEval_SaveThread ();

  gcogen_push_handle_fail (handle, error);
  PyEval_RestoreThread (state);
}

static PyObject *
fail (PyObject *module, PyObject *args)
{
  GcogenPushHandle *handle;
  PyObject *exception;

  if (!PyArg_ParseTuple (args, "O&O!", parse_handle, &handle, PyExc_BaseException, &exception))
    return NULL;
  exception_restore (Py_NewRef (exception));
  fail_with_exception (handle);
  Py_RETURN_NONE;
}

static void
on_demand (GcogenPushHandle *handle, guint n_wanted, gpointer function)
{
  Callback callback;

  if (!callback_enter (&callback))
    return;
  Py_XDECREF (PyObject_CallFunction (function, "NI", pygobject_new (G_OBJECT (handle)), n_wanted));
  if (PyErr_Occurred () != NULL)
    fail_with_exception (handle);
  callback_leave (&callback);
}

static void
on_close (GcogenPushHandle *handle, gpointer function)
{
  Callback callback;

  if (!callback_enter (&callback))
    return;
  Py_XDECREF (PyObject_CallFunction (function, "(N)", pygobject_new (G_OBJECT (handle))));
  callback_leave (&callback);
}

static PyObject *
set_demand_func (PyObject *module, PyObject *args)
{
  GcogenPushHandle *handle;
  PyObject *function;

  if (!PyArg_ParseTuple (args, "O&O", parse_handle, &handle, &function))
    return NULL;
  gcogen_push_handle_set_demand_func (handle, on_demand, Py_NewRef (function), py_unref_from_c);
  Py_RETURN_NONE;
}

static PyObject *
set_close_func (PyObject *module, PyObject *args)
{
  GcogenPushHandle *handle;
  PyObject *function, *cleanup;

  if (!PyArg_ParseTuple (args, "O&OO", parse_handle, &handle, &function, &cleanup))
    return NULL;
  gcogen_push_handle_set_close_func (handle, on_close, Py_NewRef (function), py_unref_from_c);
  gcogen_push_handle_set_close_in_unref (handle, TRUE);
  object_set_cleanup (handle, cleanup);
  Py_RETURN_NONE;
}

static PyObject *
create_pushed_generator (PyObject *module, PyObject *object)
{
  GcogenPushHandle *handle;
  GcogenGenerator *generator;

  if (!parse_handle (object, &handle))
    return NULL;
  generator = gcogen_push_handle_create_generator (handle);
  if (generator == NULL)
    return PyErr_Format (PyExc_RuntimeError, "a push handle has only one generator");
  object_set_cleanup (generator, object_peek_cleanup (handle));
  object_set_cleanup (handle, NULL);
  return wrap_object (generator);
}

gboolean
push_handle_set_up (PyObject *module)
{
  static PyMethodDef functions[] = {
    { "push", push, METH_VARARGS, "push(handle, element)" },
    { "fail", fail, METH_VARARGS, "fail(handle, exception)" },
    { "set_demand_func", set_demand_func, METH_VARARGS, "set_demand_func(handle, function)" },
    { "set_close_func", set_close_func, METH_VARARGS, "set_close_func(handle, function, cleanup)" },
    { "create_pushed_generator", create_pushed_generator, METH_O, "Takes a handle." },
    { NULL },
  };

  return PyModule_AddFunctions (module, functions) == 0;
}
