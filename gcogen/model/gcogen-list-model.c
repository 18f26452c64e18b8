/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include <gcogen/base/gcogen-hop.h>
#include <gcogen/model/gcogen-load-private.h>

/**
 * SECTION:gcogen-list-model
 * @title: GcogenListModel
 * @short_description: A GListModel that a generator fills
 *
 * The model loads from the main loop, and emits one #GListModel::items-changed for each batch. It
 * times the handlers, and makes the batches smaller when they are slow.
 *
 * An element that is an object of the item type is its own item. Any other, %NULL too, is shown by
 * a #GcogenItem, which is made when it is first asked for and then kept. If the item type rules
 * that out, loading stops there with %G_IO_ERROR_INVALID_DATA.
 *
 * A model belongs to the thread that made it, and to the context that was then its default.
 */

enum
{
  PROP_GENERATOR = 1,
  PROP_ITEM_TYPE,
  PROP_N_ITEMS,
  PROP_LOADING,
  PROP_DONE,
  PROP_ERROR,
  PROP_PAGE_SIZE,
  PROP_IO_PRIORITY,
  N_PROPS,
};

static GParamSpec *properties[N_PROPS];

static void list_model_iface_init (GListModelInterface *iface);

G_DEFINE_FINAL_TYPE_WITH_CODE (GcogenListModel, gcogen_list_model, G_TYPE_OBJECT,
                               G_IMPLEMENT_INTERFACE (G_TYPE_LIST_MODEL, list_model_iface_init))

static void
notify (GcogenListModel *self, guint id)
{
  g_object_notify_by_pspec (G_OBJECT (self), properties[id]);
}

typedef struct
{
  GcogenListModel *self;
  guint number;
  gpointer object;
} Call;

static void
find_item (gpointer data)
{
  Call *call = data;

  call->object = g_object_ref (gcogen_rows_get_item (call->self->rows, call->number));
}

static gpointer
get_item (GListModel *list, guint position)
{
  GcogenListModel *self = (GcogenListModel *) list;
  Call call = { self, position, NULL };

  if (position >= self->n_items)
    return NULL;
  if (self->page_size > 0 && (guint64) position + self->page_size / 2 + 1 >= self->n_wanted)
    gcogen_load_want (self, MAX (self->n_wanted, self->n_items) + self->page_size);
  gcogen_hop (find_item, &call);
  return call.object;
}

static guint
get_n_items (GListModel *list)
{
  return ((GcogenListModel *) list)->n_items;
}

static GType
get_item_type (GListModel *list)
{
  return ((GcogenListModel *) list)->item_type;
}

static void
list_model_iface_init (GListModelInterface *iface)
{
  iface->get_item = get_item;
  iface->get_n_items = get_n_items;
  iface->get_item_type = get_item_type;
}

/* The rows stay until the end, so that no handler is called from the last unref. */
static void
gcogen_list_model_dispose (GObject *object)
{
  GcogenListModel *self = GCOGEN_LIST_MODEL (object);

  gcogen_load_stop (self);
  g_clear_object (&self->generator);

  G_OBJECT_CLASS (gcogen_list_model_parent_class)->dispose (object);
}

static void
gcogen_list_model_finalize (GObject *object)
{
  gcogen_load_clear (GCOGEN_LIST_MODEL (object));

  G_OBJECT_CLASS (gcogen_list_model_parent_class)->finalize (object);
}

static void
gcogen_list_model_get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  GcogenListModel *self = GCOGEN_LIST_MODEL (object);

  if (id == PROP_GENERATOR)
    g_value_set_object (value, self->generator);
  else if (id == PROP_ITEM_TYPE)
    g_value_set_gtype (value, self->item_type);
  else if (id == PROP_N_ITEMS)
    g_value_set_uint (value, self->n_items);
  else if (id == PROP_LOADING)
    g_value_set_boolean (value, self->is_loading);
  else if (id == PROP_DONE)
    g_value_set_boolean (value, self->is_done);
  else if (id == PROP_ERROR)
    g_value_set_boxed (value, self->error);
  else if (id == PROP_PAGE_SIZE)
    g_value_set_uint (value, self->page_size);
  else
    g_value_set_int (value, gcogen_list_model_get_io_priority (self));
}

static void
gcogen_list_model_set_property (GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  GcogenListModel *self = GCOGEN_LIST_MODEL (object);

  if (id == PROP_GENERATOR)
    gcogen_list_model_set_generator (self, g_value_get_object (value));
  else if (id == PROP_ITEM_TYPE)
    self->item_type = g_value_get_gtype (value);
  else if (id == PROP_PAGE_SIZE)
    gcogen_list_model_set_page_size (self, g_value_get_uint (value));
  else
    gcogen_list_model_set_io_priority (self, g_value_get_int (value));
}

static void
gcogen_list_model_class_init (GcogenListModelClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  GParamFlags readable = G_PARAM_READABLE | G_PARAM_STATIC_STRINGS;
  GParamFlags writable = readable | G_PARAM_WRITABLE | G_PARAM_EXPLICIT_NOTIFY;

  object_class->dispose = gcogen_list_model_dispose;
  object_class->finalize = gcogen_list_model_finalize;
  object_class->get_property = gcogen_list_model_get_property;
  object_class->set_property = gcogen_list_model_set_property;

  /**
   * GcogenListModel:generator:
   *
   * What fills the list. See gcogen_list_model_set_generator().
   */
  properties[PROP_GENERATOR] =
    g_param_spec_object ("generator", NULL, NULL, GCOGEN_TYPE_GENERATOR, writable);

  /**
   * GcogenListModel:item-type:
   *
   * The type of all items. The default, %G_TYPE_OBJECT, suits any generator.
   */
  properties[PROP_ITEM_TYPE] =
    g_param_spec_gtype ("item-type", NULL, NULL, G_TYPE_OBJECT, writable | G_PARAM_CONSTRUCT_ONLY);

  /**
   * GcogenListModel:n-items:
   *
   * How many items have been loaded.
   */
  properties[PROP_N_ITEMS] = g_param_spec_uint ("n-items", NULL, NULL, 0, G_MAXUINT, 0, readable);

  /**
   * GcogenListModel:loading:
   *
   * Whether the model is waiting for items. It is not between pages.
   */
  properties[PROP_LOADING] = g_param_spec_boolean ("loading", NULL, NULL, FALSE, readable);

  /**
   * GcogenListModel:done:
   *
   * Whether the generator has ended or failed, so that no more items will come.
   */
  properties[PROP_DONE] = g_param_spec_boolean ("done", NULL, NULL, FALSE, readable);

  /**
   * GcogenListModel:error:
   *
   * Why loading has failed, or %NULL. The items that came before it stay.
   */
  properties[PROP_ERROR] = g_param_spec_boxed ("error", NULL, NULL, G_TYPE_ERROR, readable);

  /**
   * GcogenListModel:page-size:
   *
   * How many items to load at a time, or 0 to load them all. The next page is loaded once an item
   * in the second half of the last has been asked for.
   */
  properties[PROP_PAGE_SIZE] =
    g_param_spec_uint ("page-size", NULL, NULL, 0, G_MAXUINT, 0, writable);

  /**
   * GcogenListModel:io-priority:
   *
   * The priority of the loading in the main loop, and of a producer that the model is the first to
   * pull from. Above GTK's 120, a fast generator would stop redraws.
   */
  properties[PROP_IO_PRIORITY] = g_param_spec_int ("io-priority", NULL, NULL, G_MININT, G_MAXINT,
                                                   G_PRIORITY_DEFAULT_IDLE, writable);

  g_object_class_install_properties (object_class, N_PROPS, properties);
}

static void
gcogen_list_model_init (GcogenListModel *self)
{
  gcogen_load_init (self);
}

/**
 * gcogen_list_model_new:
 * @generator: (nullable): what fills the list
 *
 * Makes a model that starts to load when the main loop next runs. Its item type is %G_TYPE_OBJECT;
 * give g_object_new() a #GcogenListModel:item-type for a stricter one.
 *
 * Returns: (transfer full): the model
 */
GcogenListModel *
gcogen_list_model_new (GcogenGenerator *generator)
{
  g_return_val_if_fail (generator == NULL || GCOGEN_IS_GENERATOR (generator), NULL);

  return g_object_new (GCOGEN_TYPE_LIST_MODEL, "generator", generator, NULL);
}

/**
 * gcogen_list_model_new_paged:
 * @generator: (nullable): what fills the list, which may be endless
 * @page_size: how many items to load at a time, or 0 to load them all
 *
 * Like gcogen_list_model_new(), with a #GcogenListModel:page-size.
 *
 * Returns: (transfer full): the model
 */
GcogenListModel *
gcogen_list_model_new_paged (GcogenGenerator *generator, guint page_size)
{
  g_return_val_if_fail (generator == NULL || GCOGEN_IS_GENERATOR (generator), NULL);

  return g_object_new (GCOGEN_TYPE_LIST_MODEL, "generator", generator, "page-size", page_size,
                       NULL);
}

/**
 * gcogen_list_model_get_generator:
 * @self: a model
 *
 * Gets #GcogenListModel:generator.
 *
 * Returns: (transfer none) (nullable): the generator
 */
GcogenGenerator *
gcogen_list_model_get_generator (GcogenListModel *self)
{
  g_return_val_if_fail (GCOGEN_IS_LIST_MODEL (self), NULL);

  return self->generator;
}

static void
replace_generator (gpointer data)
{
  const Call *call = data;
  g_autoptr (GcogenListModel) self = g_object_ref (call->self);

  gcogen_load_restart (self, call->object);
  notify (self, PROP_GENERATOR);
}

/**
 * gcogen_list_model_set_generator:
 * @self: a model
 * @generator: (nullable): what fills the list from now on
 *
 * Closes the generator that was loading, empties the list, clears the error, and starts again. From
 * a handler of the model's signals, that happens once all the handlers have returned.
 *
 * Setting the generator that the model has already does nothing.
 */
void
gcogen_list_model_set_generator (GcogenListModel *self, GcogenGenerator *generator)
{
  g_return_if_fail (GCOGEN_IS_LIST_MODEL (self));
  g_return_if_fail (generator == NULL || GCOGEN_IS_GENERATOR (generator));

  if (generator != self->generator)
    gcogen_hop (replace_generator, &(Call){ self, 0, generator });
}

/**
 * gcogen_list_model_get_loading:
 * @self: a model
 *
 * Gets #GcogenListModel:loading.
 *
 * Returns: whether the model is waiting for items
 */
gboolean
gcogen_list_model_get_loading (GcogenListModel *self)
{
  g_return_val_if_fail (GCOGEN_IS_LIST_MODEL (self), FALSE);

  return self->is_loading;
}

/**
 * gcogen_list_model_get_done:
 * @self: a model
 *
 * Gets #GcogenListModel:done.
 *
 * Returns: whether the generator has ended or failed
 */
gboolean
gcogen_list_model_get_done (GcogenListModel *self)
{
  g_return_val_if_fail (GCOGEN_IS_LIST_MODEL (self), FALSE);

  return self->is_done;
}

/**
 * gcogen_list_model_get_error:
 * @self: a model
 *
 * Gets #GcogenListModel:error.
 *
 * Returns: (transfer none) (nullable): why loading has failed
 */
const GError *
gcogen_list_model_get_error (GcogenListModel *self)
{
  g_return_val_if_fail (GCOGEN_IS_LIST_MODEL (self), NULL);

  return self->error;
}

/**
 * gcogen_list_model_get_page_size:
 * @self: a model
 *
 * Gets #GcogenListModel:page-size.
 *
 * Returns: how many items are loaded at a time, or 0
 */
guint
gcogen_list_model_get_page_size (GcogenListModel *self)
{
  g_return_val_if_fail (GCOGEN_IS_LIST_MODEL (self), 0);

  return self->page_size;
}

static void
change_page_size (gpointer data)
{
  const Call *call = data;
  GcogenListModel *self = call->self;

  self->page_size = call->number;
  self->n_wanted = self->n_items;
  gcogen_load_want (self, self->page_size);
  notify (self, PROP_PAGE_SIZE);
}

/**
 * gcogen_list_model_set_page_size:
 * @self: a model
 * @page_size: how many items to load at a time, or 0 to load them all
 *
 * Sets #GcogenListModel:page-size. An endless generator needs one.
 */
void
gcogen_list_model_set_page_size (GcogenListModel *self, guint page_size)
{
  g_return_if_fail (GCOGEN_IS_LIST_MODEL (self));

  if (page_size != self->page_size)
    gcogen_hop (change_page_size, &(Call){ self, page_size, NULL });
}

static void
start_page (gpointer data)
{
  g_autoptr (GcogenListModel) self = g_object_ref (data);

  gcogen_load_want (self, (guint64) self->n_items + self->page_size);
  gcogen_load_update (self);
}

/**
 * gcogen_list_model_load_more:
 * @self: a model
 *
 * Starts to load one page past the items that are there, as a "Show More" button would.
 */
void
gcogen_list_model_load_more (GcogenListModel *self)
{
  g_return_if_fail (GCOGEN_IS_LIST_MODEL (self));

  gcogen_hop (start_page, self);
}

/**
 * gcogen_list_model_get_io_priority:
 * @self: a model
 *
 * Gets #GcogenListModel:io-priority.
 *
 * Returns: the priority
 */
int
gcogen_list_model_get_io_priority (GcogenListModel *self)
{
  int io_priority;

  g_return_val_if_fail (GCOGEN_IS_LIST_MODEL (self), G_PRIORITY_DEFAULT_IDLE);

  g_object_get (self->scheduler, "priority", &io_priority, NULL);
  return io_priority;
}

static void
notify_io_priority (gpointer self)
{
  notify (self, PROP_IO_PRIORITY);
}

/**
 * gcogen_list_model_set_io_priority:
 * @self: a model
 * @io_priority: a priority of the main loop
 *
 * Sets #GcogenListModel:io-priority, at once, also for a load that is under way.
 */
void
gcogen_list_model_set_io_priority (GcogenListModel *self, int io_priority)
{
  g_return_if_fail (GCOGEN_IS_LIST_MODEL (self));

  if (io_priority == gcogen_list_model_get_io_priority (self))
    return;
  g_object_set (self->scheduler, "priority", io_priority, NULL);
  gcogen_hop (notify_io_priority, self);
}
