/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The names and the type of a Gcogen.Entry. An introspected call would cost as much as finding the file. */

#include "entry.h"

static const GcogenEntry *
get_entry (PyObject *self)
{
  if (((PyGBoxed *) self)->gtype == GCOGEN_TYPE_ENTRY)
    return pyg_boxed_get_ptr (self);
  return (gpointer) PyErr_Format (PyExc_TypeError, "%R is not a GcogenEntry", self);
}

static PyObject *
get_text (PyObject *self, gsize offset)
{
  const GcogenEntry *entry = get_entry (self);
  const char *text;

  if (entry == NULL)
    return NULL;
  text = G_STRUCT_MEMBER (const char *, entry, offset);
  return text != NULL ? PyUnicode_DecodeFSDefault (text) : Py_NewRef (Py_None);
}

static PyObject *
get_name (PyObject *self, PyObject *unused)
{
  return get_text (self, offsetof (GcogenEntry, name));
}

static PyObject *
get_path (PyObject *self, PyObject *unused)
{
  return get_text (self, offsetof (GcogenEntry, path));
}

static PyObject *
get_relative_path (PyObject *self, PyObject *unused)
{
  return get_text (self, offsetof (GcogenEntry, relative_path));
}

static PyObject *
get_file_type (PyObject *self, PyObject *unused)
{
  static PyObject *members[G_FILE_TYPE_MOUNTABLE + 1];
  const GcogenEntry *entry = get_entry (self);
  GFileType type;

  if (entry == NULL)
    return NULL;
  type = entry->file_type < G_N_ELEMENTS (members) ? entry->file_type : G_FILE_TYPE_UNKNOWN;
  if (members[type] == NULL)
    members[type] =
      pyg_value_as_pyobject (&(GValue) { G_TYPE_FILE_TYPE, { { .v_long = type } } }, TRUE);
  return Py_XNewRef (members[type]);
}

gboolean
entry_set_up (PyObject *module)
{
  static PyMethodDef methods[] = {
    { "get_name", get_name, METH_NOARGS,
      "get_name($self)\n--\n\nGives the last part of the path." },
    { "get_path", get_path, METH_NOARGS,
      "get_path($self)\n--\n\nGives the absolute path; or the URI, if the file is not native." },
    { "get_relative_path", get_relative_path, METH_NOARGS,
      "get_relative_path($self)\n--\n\nGives the path from the root of the walk." },
    { "get_file_type", get_file_type, METH_NOARGS,
      "get_file_type($self)\n--\n\nGives the Gio.FileType; for a followed link, its target's." },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (methods); i++)
    {
      g_autoptr (PyObject) method = PyDescr_NewMethod (&PyGBoxed_Type, &methods[i]);
      g_autofree char *name = g_strconcat ("entry_", methods[i].ml_name, NULL);

      if (PyModule_AddObjectRef (module, name, method) < 0)
        return FALSE;
    }
  return TRUE;
}
