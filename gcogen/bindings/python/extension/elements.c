/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Elements as Python's objects, and back. */

#include "elements.h"

/* PyGObject's boxed type for any object at all. */
static GType object_type;

static PyObject *read_value (const GcogenElementType *type, gconstpointer element);

static PyObject *
read_int64 (const GcogenElementType *type, gconstpointer element)
{
  return PyLong_FromLongLong (*(const gint64 *) element);
}

static PyObject *
read_int (const GcogenElementType *type, gconstpointer element)
{
  return PyLong_FromLong (*(const int *) element);
}

/* Bytes that are not UTF-8 survive as in Python's file names. */
static PyObject *
read_string (const GcogenElementType *type, gconstpointer element)
{
  const char *string = *(const char *const *) element;

  if (string == NULL)
    Py_RETURN_NONE;
  return PyUnicode_DecodeUTF8 (string, (Py_ssize_t) strlen (string), "surrogateescape");
}

static PyObject *
read_view (const GcogenElementType *type, gconstpointer element)
{
  const GcogenView *view = element;

  return PyBytes_FromStringAndSize (view->data, (Py_ssize_t) view->length);
}

static PyObject *
read_any (const GcogenElementType *type, gconstpointer element)
{
  GValue value = G_VALUE_INIT;

  gcogen_element_type_peek_value (type, element, &value);
  return read_value (NULL, &value);
}

/* As read_any(), without PyGObject's look-ups of the class, which take a lock each. */
static PyObject *
read_entry (const GcogenElementType *type, gconstpointer element)
{
  static PyTypeObject *entry_class;
  PyObject *wrapper =
    entry_class != NULL ? PyType_GenericAlloc (entry_class, 0) : read_any (type, element);

  if (wrapper != NULL && entry_class == NULL)
    entry_class = (PyTypeObject *) PyObject_Type (wrapper);
  else if (wrapper != NULL)
    {
      pyg_boxed_set_ptr (wrapper, gcogen_element_type_dup (type, element));
      ((PyGBoxed *) wrapper)->gtype = type->gtype;
      ((PyGBoxed *) wrapper)->free_on_dealloc = TRUE;
    }
  return wrapper;
}

ElementReader
element_get_reader (const GcogenElementType *type)
{
  if (type->gtype == G_TYPE_STRING)
    return read_string;
  if (type->gtype == G_TYPE_INT64)
    return read_int64;
  if (type->gtype == G_TYPE_INT)
    return read_int;
  if (type->gtype == GCOGEN_TYPE_VIEW)
    return read_view;
  if (type->gtype == GCOGEN_TYPE_ENTRY)
    return read_entry;
  return type->gtype == G_TYPE_VALUE ? read_value : read_any;
}

PyObject *
element_read_list (GType gtype, const guint8 *elements, gsize n_elements)
{
  const GcogenElementType *type = gcogen_element_type_get (gtype);
  ElementReader read = element_get_reader (type);
  g_autoptr (PyObject) list = PyList_New ((Py_ssize_t) n_elements);

  for (gsize i = 0; list != NULL && i < n_elements; i++)
    {
      PyObject *item = read (type, elements + i * type->size);

      if (item == NULL)
        return NULL;
      PyList_SetItem (list, (Py_ssize_t) i, item);
    }
  return g_steal_pointer (&list);
}

static PyObject *
read_chunk (GcogenChunk *chunk)
{
  GType gtype = gcogen_chunk_get_element_type (chunk);
  gsize n_elements;
  gconstpointer elements = gcogen_chunk_get_elements (chunk, gtype, &n_elements);

  return element_read_list (gtype, elements, n_elements);
}

static PyObject *
read_emission (const GcogenEmission *emission)
{
  g_autoptr (PyObject) arguments =
    element_read_list (G_TYPE_VALUE, (gconstpointer) emission->arguments, emission->n_arguments);

  return arguments != NULL ? PyList_AsTuple (arguments) : NULL;
}

static PyObject *
read_value (const GcogenElementType *type, gconstpointer element)
{
  const GValue *value = element;
  GType gtype = G_VALUE_TYPE (value);
  gpointer pointer;

  if (gtype == G_TYPE_INT64)
    return read_int64 (NULL, value->data);
  if (gtype == G_TYPE_STRING)
    return read_string (NULL, value->data);
  if (gtype == object_type && value->data[0].v_pointer != NULL)
    return Py_NewRef ((PyObject *) value->data[0].v_pointer);
  if (gtype == G_TYPE_INVALID)
    Py_RETURN_NONE;
  if (!G_TYPE_IS_BOXED (gtype) && !G_VALUE_HOLDS_OBJECT (value))
    return pyg_value_as_pyobject (value, TRUE);

  pointer = g_value_peek_pointer (value);
  if (pointer == NULL)
    Py_RETURN_NONE;
  if (gtype == GCOGEN_TYPE_VIEW)
    return read_view (NULL, pointer);
  if (gtype == GCOGEN_TYPE_EMISSION)
    return read_emission (pointer);
  if (G_VALUE_HOLDS_OBJECT (value) && GCOGEN_IS_CHUNK (pointer))
    return read_chunk (pointer);
  return pyg_value_as_pyobject (value, TRUE);
}

PyObject *
element_keep (PyObject *object)
{
  if (pygobject_check (object, &PyGObject_Type) && GCOGEN_IS_CHUNK (pygobject_get (object)))
    return read_chunk (GCOGEN_CHUNK (pygobject_get (object)));
  if (!PyObject_TypeCheck (object, &PyGBoxed_Type))
    return Py_NewRef (object);
  return read_value (NULL, &(GValue) { ((PyGBoxed *) object)->gtype,
                                       { { .v_pointer = pyg_boxed_get_ptr (object) } } });
}

static char *
dup_string (PyObject *text, gboolean lenient)
{
  g_autoptr (PyObject) escaped = NULL;
  Py_ssize_t length;
  const char *bytes = PyUnicode_AsUTF8AndSize (text, &length);

  if (bytes == NULL && lenient)
    {
      PyErr_Clear ();
      escaped = PyUnicode_AsEncodedString (text, "utf-8", "surrogateescape");
      bytes = escaped != NULL ? PyBytes_AsString (escaped) : NULL;
      length = escaped != NULL ? PyBytes_Size (escaped) : 0;
    }
  if (bytes == NULL)
    return NULL;
  if (memchr (bytes, '\0', length) != NULL)
    return (char *) PyErr_Format (PyExc_ValueError, "a C string cannot hold %R", text);
  return g_memdup2 (bytes, length + 1);
}

/* Numbers, strings, boxed values and GObjects reach C as themselves, if nothing is lost by that. */
static void
write_value (PyObject *object, GValue *value)
{
  *value = (GValue) G_VALUE_INIT;
  if (PyLong_CheckExact (object))
    {
      int overflow;

      value->data[0].v_int64 = PyLong_AsLongLongAndOverflow (object, &overflow);
      value->g_type = overflow == 0 ? G_TYPE_INT64 : G_TYPE_INVALID;
    }
  else if (PyUnicode_CheckExact (object))
    {
      value->data[0].v_pointer = dup_string (object, FALSE);
      value->g_type = value->data[0].v_pointer != NULL ? G_TYPE_STRING : G_TYPE_INVALID;
      PyErr_Clear ();
    }
  else if (PyFloat_CheckExact (object))
    *value = (GValue) { G_TYPE_DOUBLE, { { .v_double = PyFloat_AsDouble (object) } } };
  else if (PyBool_Check (object))
    *value = (GValue) { G_TYPE_BOOLEAN, { { .v_int = object == Py_True } } };
  else if (object == Py_None)
    value->g_type = G_TYPE_OBJECT;
  else if (pygobject_check (object, &PyGObject_Type) && pygobject_get (object) != NULL)
    g_value_init_from_instance (value, pygobject_get (object));
  else if (PyObject_TypeCheck (object, &PyGBoxed_Type)
           && G_TYPE_IS_BOXED (((PyGBoxed *) object)->gtype)
           && ((PyGBoxed *) object)->gtype != G_TYPE_VALUE)
    g_value_set_boxed (g_value_init (value, ((PyGBoxed *) object)->gtype),
                       pyg_boxed_get_ptr (object));

  if (value->g_type == G_TYPE_INVALID)
    *value = (GValue) { object_type, { { .v_pointer = Py_NewRef (object) } } };
}

static gboolean
write_bytes (const GcogenElementType *type, PyObject *object, gpointer element)
{
  Py_buffer buffer;

  if (PyObject_GetBuffer (object, &buffer, PyBUF_SIMPLE) < 0)
    return FALSE;
  if (type->gtype == G_TYPE_BYTES)
    *(GBytes **) element = g_bytes_new (buffer.buf, buffer.len);
  else
    gcogen_element_type_copy (type, element, &(GcogenView) { buffer.buf, buffer.len }, 1);
  PyBuffer_Release (&buffer);
  return TRUE;
}

/* A GValue shows a struct by its address, and any other element by what lies there. */
static gboolean
is_struct (const GcogenElementType *type, gpointer element)
{
  GValue shown;

  gcogen_element_type_peek_value (type, memset (element, 0, type->size), &shown);
  return G_TYPE_IS_BOXED (type->gtype) && shown.data[0].v_pointer == element;
}

static gboolean
refuse (const GcogenElementType *type, PyObject *object)
{
  PyErr_Format (PyExc_TypeError, "an element of type %s cannot hold %.200R",
                g_type_name (type->gtype), object);
  return FALSE;
}

static gboolean
write_converted (const GcogenElementType *type, PyObject *object, gpointer element)
{
  GType fundamental = G_TYPE_FUNDAMENTAL (type->gtype);
  gboolean is_number = PyLong_Check (object) || PyFloat_Check (object);
  g_auto (GValue) value = G_VALUE_INIT;

  /* PyGObject would cut a fraction off, and take the str() of anything for a string. */
  if (fundamental >= G_TYPE_CHAR && fundamental <= G_TYPE_FLAGS && !PyIndex_Check (object))
    return refuse (type, object);
  if (fundamental == G_TYPE_STRING && !is_number && object != Py_None)
    return refuse (type, object);
  if (pyg_value_from_pyobject_with_error (g_value_init (&value, type->gtype), object) < 0)
    return PyErr_ExceptionMatches (PyExc_OverflowError) ? FALSE : refuse (type, object);

  if (fundamental == G_TYPE_CHAR || fundamental == G_TYPE_UCHAR)
    *(guint8 *) element = (guint8) value.data[0].v_uint;
  else if (fundamental == G_TYPE_ENUM || fundamental == G_TYPE_FLAGS)
    *(guint *) element = (guint) value.data[0].v_ulong;
  else if (!is_struct (type, element))
    gcogen_element_type_copy (type, element, value.data, 1);
  else if (value.data[0].v_pointer != NULL)
    gcogen_element_type_copy (type, element, value.data[0].v_pointer, 1);
  else
    return refuse (type, object);
  return TRUE;
}

gboolean
element_from_object (const GcogenElementType *type, PyObject *object, gboolean lenient,
                     gpointer element)
{
  if (type->gtype == G_TYPE_VALUE)
    {
      write_value (object, element);
      return TRUE;
    }
  if (type->gtype == G_TYPE_INT64 && PyLong_CheckExact (object))
    return (*(gint64 *) element = PyLong_AsLongLong (object)) != -1 || PyErr_Occurred () == NULL;
  if (type->gtype == G_TYPE_STRING && PyUnicode_Check (object))
    return (*(char **) element = dup_string (object, lenient)) != NULL;
  if ((type->gtype == G_TYPE_BYTES || type->gtype == GCOGEN_TYPE_VIEW)
      && PyObject_CheckBuffer (object))
    return write_bytes (type, object, element);
  return write_converted (type, object, element);
}

G_NO_INLINE PyObject *
element_coerce (const GcogenElementType *type, PyObject *object)
{
  g_autofree gpointer element = NULL;
  PyObject *coerced;

  if (type->gtype == G_TYPE_VALUE)
    return Py_NewRef (object);
  element = g_malloc0 (type->size);
  if (!element_from_object (type, object, FALSE, element))
    return NULL;
  coerced = element_get_reader (type) (type, element);
  gcogen_element_type_clear (type, element, 1);
  return coerced;
}

static PyObject *
keep (PyObject *module, PyObject *object)
{
  return element_keep (object);
}

static PyObject *
coerce (PyObject *module, PyObject *args)
{
  const GcogenElementType *type;
  PyObject *object;

  if (!PyArg_ParseTuple (args, "O&O", parse_element_type, &type, &object))
    return NULL;
  return element_coerce (type, object);
}

static PyObject *
to_value (PyObject *module, PyObject *object)
{
  g_auto (GValue) value = G_VALUE_INIT;

  write_value (object, &value);
  return pyg_boxed_new (G_TYPE_VALUE, &value, TRUE, TRUE);
}

gboolean
elements_set_up (PyObject *module)
{
  static PyMethodDef functions[] = {
    { "keep", keep, METH_O,
      "Makes a value that Python owns, of one that PyGObject has only borrowed from a GValue." },
    { "coerce", coerce, METH_VARARGS, "Gives what an object is as an element of a type." },
    { "to_value", to_value, METH_O, "Gives the GObject.Value that an object is as an element." },
    { NULL },
  };

  object_type = g_type_from_name ("PyObject");
  return PyModule_AddFunctions (module, functions) == 0;
}
