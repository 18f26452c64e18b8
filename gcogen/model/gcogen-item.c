/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include <gcogen/base/gcogen-element-value-private.h>
#include <gcogen/base/gcogen-view.h>
#include <gcogen/model/gcogen-item-private.h>
#include <math.h>

/**
 * SECTION:gcogen-item
 * @title: GcogenItem
 * @short_description: An element as an object, for a list
 *
 * A #GListModel holds only objects, so a #GcogenListModel shows any other element as an item. Its
 * properties never change, and suit a `GtkExpression`, a sorter or a filter. It may outlive the
 * model, and any thread may read it.
 */

struct _GcogenItem
{
  GObject parent_instance;

  GValue value;
  char *text; /* made on need, unless the element is text already */
};

enum
{
  PROP_VALUE = 1,
  PROP_STRING,
  PROP_NUMBER,
  N_PROPS,
};

G_DEFINE_FINAL_TYPE (GcogenItem, gcogen_item, G_TYPE_OBJECT)

static void
gcogen_item_finalize (GObject *object)
{
  GcogenItem *self = GCOGEN_ITEM (object);

  g_value_unset (&self->value);
  g_free (self->text);

  G_OBJECT_CLASS (gcogen_item_parent_class)->finalize (object);
}

static void
gcogen_item_get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  GcogenItem *self = GCOGEN_ITEM (object);

  if (id == PROP_VALUE)
    g_value_set_boxed (value, gcogen_item_get_value (self));
  else if (id == PROP_STRING)
    g_value_set_string (value, gcogen_item_get_string (self));
  else
    g_value_set_double (value, gcogen_item_get_number (self));
}

static void
gcogen_item_class_init (GcogenItemClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  GParamFlags flags = G_PARAM_READABLE | G_PARAM_STATIC_STRINGS;
  static GParamSpec *properties[N_PROPS];

  object_class->finalize = gcogen_item_finalize;
  object_class->get_property = gcogen_item_get_property;

  /**
   * GcogenItem:value:
   *
   * The element.
   */
  properties[PROP_VALUE] = g_param_spec_boxed ("value", NULL, NULL, G_TYPE_VALUE, flags);

  /**
   * GcogenItem:string:
   *
   * The element as text to show. See gcogen_item_get_string().
   */
  properties[PROP_STRING] = g_param_spec_string ("string", NULL, NULL, NULL, flags);

  /**
   * GcogenItem:number:
   *
   * The element as a number to sort by. See gcogen_item_get_number().
   */
  properties[PROP_NUMBER] =
    g_param_spec_double ("number", NULL, NULL, -INFINITY, INFINITY, 0, flags);

  g_object_class_install_properties (object_class, N_PROPS, properties);
}

static void
gcogen_item_init (GcogenItem *self)
{
}

GcogenItem *
gcogen_item_new (const GcogenElementType *type, gpointer element, gboolean take)
{
  GcogenItem *self = g_object_new (GCOGEN_TYPE_ITEM, NULL);

  gcogen_element_to_values (type, element, 1, take, &self->value);
  return self;
}

/**
 * gcogen_item_get_value:
 * @self: an item
 *
 * Gets the element. A struct is a boxed value, which g_value_get_boxed() reads without a copy.
 *
 * It lasts as long as the item; #GcogenItem:value gives a copy.
 *
 * Returns: (transfer none) (nullable): the element, or %NULL if that is an unset #GValue
 *
 * Since: 1.0
 */
const GValue *
gcogen_item_get_value (GcogenItem *self)
{
  g_return_val_if_fail (GCOGEN_IS_ITEM (self), NULL);

  return G_VALUE_TYPE (&self->value) != G_TYPE_INVALID ? &self->value : NULL;
}

static gboolean
transform (GcogenItem *self, GValue *result)
{
  return G_VALUE_TYPE (&self->value) != G_TYPE_INVALID && g_value_transform (&self->value, result);
}

static char *
make_text (GcogenItem *self)
{
  const GValue *value = &self->value;
  g_auto (GValue) text = G_VALUE_INIT;

  if (G_VALUE_HOLDS (value, GCOGEN_TYPE_VIEW))
    {
      const GcogenView *view = g_value_get_boxed (value);

      return view != NULL && view->data != NULL
               ? g_utf8_make_valid (view->data, (gssize) view->length)
               : NULL;
    }

  /* GLib's own conversion keeps six decimals, and would show a small number as 0. */
  if (G_VALUE_HOLDS_DOUBLE (value) || G_VALUE_HOLDS_FLOAT (value))
    return g_strdup_printf ("%.*g", G_VALUE_HOLDS_FLOAT (value) ? FLT_DIG : DBL_DIG,
                            gcogen_item_get_number (self));

  if (!transform (self, g_value_init (&text, G_TYPE_STRING)) || g_value_get_string (&text) == NULL)
    return NULL;
  return g_utf8_make_valid (g_value_get_string (&text), -1);
}

/**
 * gcogen_item_get_string:
 * @self: an item
 *
 * Gets the text of a string, a #GcogenView, a number, or any other element that
 * g_value_transform() can make a string: a #GcogenEntry gives its relative path, and
 * g_value_register_transform_func() does as much for a type of yours. Bytes that are not UTF-8 are
 * shown as U+FFFD; the value keeps them.
 *
 * Returns: (transfer none) (nullable): the text, or %NULL if the element has none
 *
 * Since: 1.0
 */
const char *
gcogen_item_get_string (GcogenItem *self)
{
  g_return_val_if_fail (GCOGEN_IS_ITEM (self), NULL);

  if (G_VALUE_HOLDS_STRING (&self->value))
    {
      const char *string = g_value_get_string (&self->value);

      if (string == NULL || g_utf8_validate (string, -1, NULL))
        return string;
    }

  if (g_atomic_pointer_get (&self->text) == NULL)
    {
      char *text = make_text (self);

      if (!g_atomic_pointer_compare_and_exchange (&self->text, NULL, text))
        g_free (text);
    }
  return g_atomic_pointer_get (&self->text);
}

/**
 * gcogen_item_get_number:
 * @self: an item
 *
 * Gets a number of any type as a `double`. That rounds an integer past 2^53; the value is exact.
 *
 * Returns: the number, or 0 if the element is not one
 *
 * Since: 1.0
 */
double
gcogen_item_get_number (GcogenItem *self)
{
  g_auto (GValue) number = G_VALUE_INIT;
  g_auto (GValue) integer = G_VALUE_INIT;

  g_return_val_if_fail (GCOGEN_IS_ITEM (self), 0);

  if (transform (self, g_value_init (&number, G_TYPE_DOUBLE)))
    return g_value_get_double (&number);

  /* GLib turns booleans, enums and flags only into integers. */
  transform (self, g_value_init (&integer, G_TYPE_INT64));
  return (double) g_value_get_int64 (&integer);
}
