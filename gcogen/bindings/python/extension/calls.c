/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Calls of the library that PyGObject cannot make well. */

#include "calls.h"

#include "elements.h"
#include "exceptions.h"

#include <fcntl.h>
#include <gio/gunixinputstream.h>

static PyObject *
push (PyObject *module, PyObject *args)
{
  PyObject *wrapper, *object;
  GcogenPushHandle *handle;
  const GcogenElementType *type;
  g_autofree gpointer element = NULL;
  PyThreadState *state;
  gboolean is_open;

  if (!PyArg_ParseTuple (args, "OO", &wrapper, &object)
      || (handle = unwrap_object (wrapper, GCOGEN_TYPE_PUSH_HANDLE)) == NULL)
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

static PyObject *
fail (PyObject *module, PyObject *args)
{
  PyObject *wrapper, *exception;
  GcogenPushHandle *handle;
  g_autoptr (GError) error = NULL;
  PyThreadState *state;

  if (!PyArg_ParseTuple (args, "OO!", &wrapper, PyExc_BaseException, &exception)
      || (handle = unwrap_object (wrapper, GCOGEN_TYPE_PUSH_HANDLE)) == NULL)
    return NULL;

  exception_restore (Py_NewRef (exception));
  error = error_from_exception ();
  state = PyEval_SaveThread ();
  gcogen_push_handle_fail (handle, error);
  PyEval_RestoreThread (state);
  Py_RETURN_NONE;
}

/* PyGObject 3.42 frees an array twice if a string in it is not UTF-8. */
static PyObject *
next_batch_finish (PyObject *module, PyObject *args)
{
  GcogenGenerator *generator;
  GAsyncResult *result;
  PyObject *wrapper;
  GError *error = NULL;
  gconstpointer values;
  gsize n_values;

  if (!PyArg_ParseTuple (args, "O&O", parse_generator, &generator, &wrapper)
      || (result = unwrap_object (wrapper, G_TYPE_ASYNC_RESULT)) == NULL)
    return NULL;
  values = gcogen_generator_next_batch_finish (generator, result, &n_values, &error);
  return error != NULL ? error_raise (error) : element_read_list (G_TYPE_VALUE, values, n_values);
}

/* The typelib that has this class depends on the version of GLib. */
static PyObject *
open_descriptor (PyObject *module, PyObject *file)
{
  int fd = PyObject_AsFileDescriptor (file);

  if (fd < 0)
    return NULL;
  fd = fcntl (fd, F_DUPFD_CLOEXEC, 0);
  if (fd < 0)
    return PyErr_SetFromErrno (PyExc_OSError);
  return wrap_object (g_unix_input_stream_new (fd, TRUE));
}

gboolean
calls_set_up (PyObject *module)
{
  static PyMethodDef functions[] = {
    { "push", push, METH_VARARGS, "push(handle, element)" },
    { "fail", fail, METH_VARARGS, "fail(handle, exception)" },
    { "next_batch_finish", next_batch_finish, METH_VARARGS,
      "next_batch_finish(generator, result)" },
    { "open_descriptor", open_descriptor, METH_O, "Gives a stream on a copy of a descriptor." },
    { NULL },
  };

  return PyModule_AddFunctions (module, functions) == 0;
}
