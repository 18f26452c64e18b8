/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gcogen/base/gcogen-version.h>
#include <gio/gio.h>

G_BEGIN_DECLS

/**
 * GcogenCopyFunc:
 * @copy: uninitialised memory for one element
 * @element: the element to copy
 *
 * Makes @copy an element that owns all that it points to.
 */
typedef void (*GcogenCopyFunc) (gpointer copy, gconstpointer element);

typedef struct _GcogenElementType GcogenElementType;

/**
 * GcogenElementType:
 * @gtype: the type that names it
 * @size: the bytes that one element takes in an array
 *
 * How the elements of one #GType are stored, copied and cleared.
 *
 * Numbers, enums, #GValue and the types of GCOGEN_DEFINE_STRUCT_TYPE() lie inline. Strings, boxed
 * values, variants and objects are pointers, and %NULL is an ordinary element. An element can be
 * moved with memcpy(), and one whose bytes are all zero owns nothing.
 *
 * Element types are never freed, and any thread may use them.
 */
struct _GcogenElementType
{
  GType gtype;
  gsize size;

  /*< private >*/
  GType fundamental;
  gboolean is_plain;
  GcogenCopyFunc copy;
  GDestroyNotify clear;
};

GCOGEN_API
const GcogenElementType *gcogen_element_type_get (GType gtype);

GCOGEN_API
GType gcogen_element_type_register (GType boxed_type, gsize size, GcogenCopyFunc copy,
                                    GDestroyNotify clear);

GCOGEN_API
void gcogen_element_type_copy (const GcogenElementType *self, gpointer copies,
                               gconstpointer elements, gsize n_elements);

GCOGEN_API
void gcogen_element_type_clear (const GcogenElementType *self, gpointer elements, gsize n_elements);

GCOGEN_API
gpointer gcogen_element_type_dup (const GcogenElementType *self, gconstpointer element);

GCOGEN_API
void gcogen_element_type_free (const GcogenElementType *self, gpointer element);

GCOGEN_API
void gcogen_element_type_peek_value (const GcogenElementType *self, gconstpointer element,
                                     GValue *value);

/**
 * GCOGEN_DEFINE_STRUCT_TYPE:
 * @TypeName: the C type of a struct, aligned to at most 16 bytes
 * @type_name: the prefix of the `_get_type` function to define
 * @copy_func: a #GcogenCopyFunc, or %NULL if copying the bytes is enough
 * @clear_func: frees what an element points to, and accepts a zeroed one; or %NULL
 *
 * Defines a #GType whose elements lie inline, so that yielding one allocates nothing. In a #GValue
 * it is a boxed type. Declare `GType type_name_get_type (void)` first, and use no semicolon.
 */
#define GCOGEN_DEFINE_STRUCT_TYPE(TypeName, type_name, copy_func, clear_func)                      \
  GCOGEN_DEFINE_STRUCT_TYPE_WITH_CODE (TypeName, type_name, copy_func, clear_func, (void) 0)

/**
 * GCOGEN_DEFINE_STRUCT_TYPE_WITH_CODE:
 * @TypeName: the struct
 * @type_name: the prefix of its functions
 * @copy_func: as for GCOGEN_DEFINE_STRUCT_TYPE()
 * @clear_func: likewise
 * @code: statements to run once, with the new type in `g_define_type_id`
 *
 * GCOGEN_DEFINE_STRUCT_TYPE() with more to register, such as a transformation to a string, which
 * gives the element's #GcogenItem its text.
 */
#define GCOGEN_DEFINE_STRUCT_TYPE_WITH_CODE(TypeName, type_name, copy_func, clear_func, code)      \
  static gpointer type_name##_boxed_copy (gpointer element)                                        \
  {                                                                                                \
    return gcogen_element_type_dup (gcogen_element_type_get (type_name##_get_type ()), element);   \
  }                                                                                                \
  static void type_name##_boxed_free (gpointer element)                                            \
  {                                                                                                \
    gcogen_element_type_free (gcogen_element_type_get (type_name##_get_type ()), element);         \
  }                                                                                                \
  GType type_name##_get_type (void)                                                                \
  {                                                                                                \
    static gsize type;                                                                             \
    if (g_once_init_enter (&type))                                                                 \
      {                                                                                            \
        GType g_define_type_id = gcogen_element_type_register (                                    \
          g_boxed_type_register_static (#TypeName, type_name##_boxed_copy,                         \
                                        type_name##_boxed_free),                                   \
          sizeof (TypeName), (copy_func), (clear_func));                                           \
        code;                                                                                      \
        g_once_init_leave (&type, g_define_type_id);                                               \
      }                                                                                            \
    return type;                                                                                   \
  }

G_END_DECLS
