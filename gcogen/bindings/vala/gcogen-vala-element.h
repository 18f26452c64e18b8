/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Between elements and the pointers of Vala's generics. Vala packs a small integer into the pointer,
 * points to a 64-bit or floating-point number, and passes anything else as the pointer that it is. */

#pragma once

#include <gcogen/gcogen.h>

/* It spares the numbers and strings a call. */
#define GCOGEN_VALA_FUNDAMENTAL(type)                                                              \
  (G_TYPE_IS_FUNDAMENTAL (type) ? (type) : G_TYPE_FUNDAMENTAL (type))

static inline gpointer
gcogen_vala_from_element (const GcogenElementType *type, gconstpointer element)
{
  switch (type->fundamental)
    {
    case G_TYPE_CHAR:
      return GINT_TO_POINTER (*(const gint8 *) element);
    case G_TYPE_UCHAR:
      return GUINT_TO_POINTER (*(const guint8 *) element);
    case G_TYPE_BOOLEAN:
    case G_TYPE_INT:
    case G_TYPE_ENUM:
      return GINT_TO_POINTER (*(const int *) element);
    case G_TYPE_UINT:
    case G_TYPE_FLAGS:
      return GUINT_TO_POINTER (*(const guint *) element);
    case G_TYPE_INT64:
    case G_TYPE_UINT64:
    case G_TYPE_FLOAT:
    case G_TYPE_DOUBLE:
    case G_TYPE_NONE: /* a struct that lies inline */
      return (gpointer) element;
    default:
      return *(const gpointer *) element;
    }
}

static inline gpointer
gcogen_vala_from_value (GType type, const GValue *value)
{
  if (type == G_TYPE_VALUE)
    return (gpointer) value;

  switch (GCOGEN_VALA_FUNDAMENTAL (type))
    {
    case G_TYPE_CHAR:
    case G_TYPE_BOOLEAN:
    case G_TYPE_INT:
      return GINT_TO_POINTER (value->data[0].v_int);
    case G_TYPE_UCHAR:
    case G_TYPE_UINT:
      return GUINT_TO_POINTER (value->data[0].v_uint);
    case G_TYPE_INT64:
    case G_TYPE_UINT64:
    case G_TYPE_FLOAT:
    case G_TYPE_DOUBLE:
      return (gpointer) &value->data[0];
    default:
      return value->data[0].v_pointer;
    }
}

/* The value borrows from @element, and is not to be unset. A null where a number or a value is due
 * becomes a null pointer, which the library refuses with an error. */
static inline GValue
gcogen_vala_to_value (GType type, gconstpointer element)
{
  GValue value = { type };

  switch (type == G_TYPE_VALUE ? type : GCOGEN_VALA_FUNDAMENTAL (type))
    {
    case G_TYPE_CHAR:
    case G_TYPE_UCHAR:
    case G_TYPE_BOOLEAN:
    case G_TYPE_INT:
    case G_TYPE_UINT:
      value.data[0].v_int = GPOINTER_TO_INT (element);
      break;
    case G_TYPE_INT64:
    case G_TYPE_UINT64:
    case G_TYPE_FLOAT:
    case G_TYPE_DOUBLE:
      if (element == NULL)
        value.g_type = G_TYPE_POINTER;
      else
        memcpy (&value.data[0], element, type == G_TYPE_FLOAT ? sizeof (float) : sizeof (gint64));
      break;
    default:
      if (type != G_TYPE_VALUE)
        value.data[0].v_pointer = (gpointer) element;
      else if (element != NULL)
        value = *(const GValue *) element;
      else
        value.g_type = G_TYPE_POINTER;
      break;
    }
  return value;
}

/* What Vala passes for a type parameter, and for a lambda that it gives away. */
#define GCOGEN_VALA_TYPE(name) GType name, GBoxedCopyFunc copy_##name, GDestroyNotify free_##name
#define GCOGEN_VALA_LAMBDA(Func) Func func, gpointer target, GDestroyNotify free_target

/* One for all the files that include this. */
__attribute__ ((weak, visibility ("default"))) GMutex gcogen_vala_type_lock;

/* Gives the type of elements that stands for a type parameter. The GType alone does not tell how to
 * copy a class that is no GObject, nor `int?` from `int`, so these get a boxed type. A struct or a
 * compact class with no GType gives %G_TYPE_INVALID: nothing tells one from another. */
static inline GType
gcogen_vala_get_element_type (GCOGEN_VALA_TYPE (type))
{
  GType fundamental = G_TYPE_FUNDAMENTAL (type);
  gboolean is_packed = (fundamental >= G_TYPE_CHAR && fundamental <= G_TYPE_ULONG)
                       || fundamental == G_TYPE_ENUM || fundamental == G_TYPE_FLAGS
                       || fundamental == G_TYPE_POINTER;
  g_autofree char *name = NULL;
  GType boxed;

  if (gcogen_element_type_get (type) != NULL && !(is_packed && free_type != NULL))
    return type;
  if (fundamental == G_TYPE_POINTER || copy_type == NULL || free_type == NULL)
    return G_TYPE_INVALID;

  name = g_strconcat ("GcogenVala+", g_type_name (type), NULL);
  g_mutex_lock (&gcogen_vala_type_lock);
  boxed = g_type_from_name (name);
  if (boxed == G_TYPE_INVALID)
    boxed = g_boxed_type_register_static (name, copy_type, free_type);
  g_mutex_unlock (&gcogen_vala_type_lock);
  return boxed;
}

#define GCOGEN_VALA_ELEMENT_TYPE(name) gcogen_vala_get_element_type (name, copy_##name, free_##name)

static inline GError *
gcogen_vala_type_error_new (void)
{
  return g_error_new_literal (G_IO_ERROR, G_IO_ERROR_INVALID_ARGUMENT,
                              "A struct or a compact class with no GType cannot be an element");
}

/* A handle of a type that has been refused has failed, so that its consumer is told why. */
static inline GcogenPushHandle *
gcogen_vala_push_handle_new (GCOGEN_VALA_TYPE (type), GcogenBuffer *buffer)
{
  GType element_type = GCOGEN_VALA_ELEMENT_TYPE (type);
  g_autoptr (GError) error = NULL;
  GcogenPushHandle *handle;

  if (element_type != G_TYPE_INVALID)
    return gcogen_push_handle_new (element_type, buffer);

  error = gcogen_vala_type_error_new ();
  handle = gcogen_push_handle_new (G_TYPE_POINTER, NULL);
  gcogen_push_handle_fail (handle, error);
  return handle;
}

static inline GcogenGenerator *
gcogen_vala_refuse_type (gpointer target, GDestroyNotify free_target)
{
  g_autoptr (GcogenPushHandle) handle =
    gcogen_vala_push_handle_new (G_TYPE_POINTER, NULL, g_free, NULL);

  if (free_target != NULL)
    free_target (target);
  return gcogen_push_handle_create_generator (handle);
}

/* In a function that has a GCOGEN_VALA_LAMBDA(): makes @name its type of elements, or returns a
 * generator that fails. */
#define GCOGEN_VALA_RESOLVE(name)                                                                  \
  G_STMT_START                                                                                     \
  {                                                                                                \
    (name) = GCOGEN_VALA_ELEMENT_TYPE (name);                                                      \
    if ((name) == G_TYPE_INVALID)                                                                  \
      return gcogen_vala_refuse_type (target, free_target);                                        \
  }                                                                                                \
  G_STMT_END
