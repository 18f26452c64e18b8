/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Calls of the library that PyGObject cannot make well. */

#include "calls.h"

#include "elements.h"
#include "exceptions.h"

#include <fcntl.h>
#include <gio/gunixinputstream.h>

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
    { "next_batch_finish", next_batch_finish, METH_VARARGS,
      "next_batch_finish(generator, result)" },
    { "open_descriptor", open_descriptor, METH_O, "Gives a stream on a copy of a descriptor." },
    { NULL },
  };

  return PyModule_AddFunctions (module, functions) == 0;
}
