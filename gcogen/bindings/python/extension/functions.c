/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Python's functions as callbacks of the library.
 *
 * A signal handler can raise as a function in Python is entered, before any `try` of its own, and
 * PyGObject would only print that. So what PyGObject calls is written in C. */

#include "functions.h"

#include "elements.h"
#include "exceptions.h"

/* Calls @function with the first @n_args of @args, as values that it may keep. */
static PyObject *
call_with_kept (PyObject *function, PyObject *args, Py_ssize_t n_args)
{
  g_autoptr (PyObject) kept = PyTuple_New (n_args);

  for (Py_ssize_t i = 0; kept != NULL && i < n_args; i++)
    {
      PyObject *argument = element_keep (PyTuple_GetItem (args, i));

      if (argument == NULL)
        return NULL;
      PyTuple_SetItem (kept, i, argument);
    }
  return kept != NULL ? PyObject_CallObject (function, kept) : NULL;
}

/* @bound is (function, gtype). */
static PyObject *
answer (PyObject *bound, PyObject *args)
{
  Py_ssize_t n_values = PyTuple_Size (args) - 1;
  PyObject *wrapper = PyTuple_GetItem (args, n_values);
  g_autoptr (PyObject) result = NULL;
  g_autoptr (GError) error = NULL;
  g_autofree gpointer element = NULL;
  const GcogenElementType *type;
  GValue value;

  if (wrapper == NULL || !parse_element_type (PyTuple_GetItem (bound, 1), &type))
    return NULL;
  if (!pyg_boxed_check (wrapper, GCOGEN_TYPE_REPLY))
    return PyErr_Format (PyExc_TypeError, "%R is not a GcogenReply", wrapper);

  result = call_with_kept (PyTuple_GetItem (bound, 0), args, n_values);
  element = g_malloc (type->size);
  if (result == NULL || !element_from_object (type, result, FALSE, element))
    {
      error = error_from_exception ();
      gcogen_reply_fail (pyg_boxed_get_ptr (wrapper), error);
      Py_RETURN_NONE;
    }

  gcogen_element_type_peek_value (type, element, &value);
  gcogen_reply_set_value (pyg_boxed_get_ptr (wrapper), &value);
  gcogen_element_type_clear (type, element, 1);
  Py_RETURN_NONE;
}

/* @bound is (function, failures, what to return after a failure). */
static PyObject *
guard (PyObject *bound, PyObject *args)
{
  PyObject *failures = PyTuple_GetItem (bound, 1);
  PyObject *result = NULL;
  g_autoptr (PyObject) exception = NULL;

  if (PyList_Size (failures) == 0)
    result = call_with_kept (PyTuple_GetItem (bound, 0), args, PyTuple_Size (args));
  exception = exception_take ();
  if (exception != NULL && PyList_Append (failures, exception) < 0)
    return NULL;
  return result != NULL ? result : Py_NewRef (PyTuple_GetItem (bound, 2));
}

static PyObject *
answering (PyObject *module, PyObject *args)
{
  static PyMethodDef method = { "answer", answer, METH_VARARGS };
  const GcogenElementType *type;
  PyObject *function;

  if (!PyArg_ParseTuple (args, "OO&", &function, parse_element_type, &type))
    return NULL;
  return PyCFunction_New (&method, args);
}

static PyObject *
guarding (PyObject *module, PyObject *args)
{
  static PyMethodDef method = { "guard", guard, METH_VARARGS };
  PyObject *function, *failures, *fallback;

  if (!PyArg_ParseTuple (args, "OO!O", &function, &PyList_Type, &failures, &fallback))
    return NULL;
  return PyCFunction_New (&method, args);
}

typedef struct
{
  PyObject *function;
  const GcogenElementType *element_type;
  const GcogenElementType *result_type;
} Mapping;

static gboolean
map_element (gconstpointer element, gpointer result, gpointer data, GError **error)
{
  Mapping *self = data;
  PyObject *argument, *object;
  Callback callback;
  gboolean is_ok;

  if (!callback_enter (&callback))
    {
      g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_CLOSED, "Python has ended");
      return FALSE;
    }

  argument = element_get_reader (self->element_type) (self->element_type, element);
  object = argument != NULL ? PyObject_CallFunctionObjArgs (self->function, argument, NULL) : NULL;
  is_ok = object != NULL && element_from_object (self->result_type, object, FALSE, result);
  if (!is_ok)
    g_propagate_error (error, error_from_exception ());
  Py_XDECREF (object);
  Py_XDECREF (argument);
  callback_leave (&callback);
  return is_ok;
}

static void
free_mapping (gpointer data)
{
  py_unref_from_c (((Mapping *) data)->function);
  g_free (data);
}

/* Through PyGObject, each call would get a new thread state. */
static PyObject *
parallel_map (PyObject *module, PyObject *args)
{
  GcogenGenerator *source;
  GcogenScheduler *scheduler = NULL;
  PyObject *wrapper;
  guint max_jobs, max_ahead;
  Mapping mapping;

  if (!PyArg_ParseTuple (args, "O&OO&OII", parse_generator, &source, &mapping.function,
                         parse_element_type, &mapping.result_type, &wrapper, &max_jobs, &max_ahead)
      || (wrapper != Py_None
          && (scheduler = unwrap_object (wrapper, GCOGEN_TYPE_SCHEDULER)) == NULL))
    return NULL;

  Py_INCREF (mapping.function);
  mapping.element_type = gcogen_element_type_get (gcogen_generator_get_element_type (source));
  return wrap_object (gcogen_generator_parallel_map_raw (
    source, mapping.element_type->gtype, mapping.result_type->gtype, scheduler, max_jobs, max_ahead,
    map_element, g_memdup2 (&mapping, sizeof mapping), free_mapping));
}

gboolean
functions_set_up (PyObject *module)
{
  static PyMethodDef functions[] = {
    { "answering", answering, METH_VARARGS,
      "answering(function, gtype): a callback that puts the result or the exception in a reply." },
    { "guarding", guarding, METH_VARARGS,
      "guarding(function, failures, fallback): a callback that puts an exception in a list." },
    { "parallel_map", parallel_map, METH_VARARGS,
      "parallel_map(source, function, gtype, scheduler, max_jobs, max_ahead)" },
    { NULL },
  };

  return PyModule_AddFunctions (module, functions) == 0;
}
