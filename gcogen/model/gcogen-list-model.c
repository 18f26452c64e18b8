/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include <gcogen/base/gcogen-hop.h>
#include <gcogen/model/gcogen-search-private.h>

/**
 * SECTION:gcogen-list-model
 * @title: GcogenListModel
 * @short_description: A GListModel that a generator fills
 *
 * The model loads from the main loop, and emits one #GListModel::items-changed for each batch. It
 * times the handlers, and fits the batches to them.
 *
 * With gcogen_list_model_set_key_func() it follows changes, with
 * gcogen_list_model_set_sort_key_func() it keeps its rows sorted, and with #GcogenListModel:max-items
 * it keeps only so many. gcogen_list_model_replace() loads new rows over the old, and
 * gcogen_list_model_search() does so for each query.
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
  PROP_MAX_ITEMS,
  PROP_DESCENDING,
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
  GcogenRows *rows = call->self->rows;

  call->object = g_object_ref (rows->funcs->get_item (rows, call->number));
}

/* Asks for the next page if @position is within half a page of where the list is going to end. */
static void
read_ahead (GcogenListModel *self, guint position)
{
  guint64 n_wanted = MAX (self->n_wanted, self->n_taken);
  guint64 n_coming = n_wanted - self->n_taken + gcogen_load_count_waiting (self);

  if (self->changes.n_items - position + n_coming <= self->page_size / 2 + 1)
    gcogen_load_want (self, n_wanted + self->page_size);
}

static gpointer
get_item (GListModel *list, guint position)
{
  GcogenListModel *self = (GcogenListModel *) list;
  Call call = { self, position, NULL };

  if (self->rows == NULL || position >= self->rows->n_shown)
    return NULL;
  if (self->page_size > 0)
    read_ahead (self, position);
  gcogen_hop (find_item, &call);
  return call.object;
}

static guint
get_n_items (GListModel *list)
{
  return ((GcogenListModel *) list)->changes.n_items;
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

  gcogen_search_dispose (self);
  gcogen_load_dispose (self);
  g_clear_object (&self->generator);
  gcogen_rules_clear (&self->rules);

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
    g_value_set_uint (value, self->changes.n_items);
  else if (id == PROP_LOADING)
    g_value_set_boolean (value, self->is_loading);
  else if (id == PROP_DONE)
    g_value_set_boolean (value, self->is_done);
  else if (id == PROP_ERROR)
    g_value_set_boxed (value, self->error);
  else if (id == PROP_PAGE_SIZE)
    g_value_set_uint (value, self->page_size);
  else if (id == PROP_MAX_ITEMS)
    g_value_set_uint (value, self->max_items);
  else if (id == PROP_DESCENDING)
    g_value_set_boolean (value, self->rules.is_descending);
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
  else if (id == PROP_MAX_ITEMS)
    gcogen_list_model_set_max_items (self, g_value_get_uint (value));
  else if (id == PROP_DESCENDING)
    gcogen_list_model_set_descending (self, g_value_get_boolean (value));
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
   * How many items the list has.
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
   * Whether the load has ended, failed or been stopped, so that it will bring no more items.
   */
  properties[PROP_DONE] = g_param_spec_boolean ("done", NULL, NULL, FALSE, readable);

  /**
   * GcogenListModel:error:
   *
   * Why the load has failed, or %NULL. The items that came before it stay. The next load clears it.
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

  /**
   * GcogenListModel:max-items:
   *
   * The most items to keep, or 0 for all. See gcogen_list_model_set_max_items().
   *
   * Since: 1.1
   */
  properties[PROP_MAX_ITEMS] =
    g_param_spec_uint ("max-items", NULL, NULL, 0, G_MAXUINT, 0, writable);

  /**
   * GcogenListModel:descending:
   *
   * Whether a sorted list has the greatest first. See gcogen_list_model_set_descending().
   *
   * Since: 1.1
   */
  properties[PROP_DESCENDING] = g_param_spec_boolean ("descending", NULL, NULL, FALSE, writable);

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
 *
 * Since: 1.0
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
 * Makes a model that loads its first page when the main loop next runs, and each further one as its
 * items are asked for. See #GcogenListModel:page-size.
 *
 * Returns: (transfer full): the model
 *
 * Since: 1.0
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
 *
 * Since: 1.0
 */
GcogenGenerator *
gcogen_list_model_get_generator (GcogenListModel *self)
{
  g_return_val_if_fail (GCOGEN_IS_LIST_MODEL (self), NULL);

  return self->generator;
}

static void
restart (gpointer data)
{
  const Call *call = data;
  g_autoptr (GcogenListModel) self = g_object_ref (call->self);

  gcogen_search_end (self);
  gcogen_load_restart (self, call->object);
}

/**
 * gcogen_list_model_set_generator:
 * @self: a model
 * @generator: (nullable): what fills the list from now on
 *
 * Closes the generator that was loading, empties the list, clears the error, and starts again. From
 * a handler of the model's signals, that happens once all the handlers have returned. It also ends
 * a gcogen_list_model_search(). To keep the old rows meanwhile, use gcogen_list_model_replace().
 *
 * Setting the generator that the model has already does nothing.
 *
 * Since: 1.0
 */
void
gcogen_list_model_set_generator (GcogenListModel *self, GcogenGenerator *generator)
{
  g_return_if_fail (GCOGEN_IS_LIST_MODEL (self));
  g_return_if_fail (generator == NULL || GCOGEN_IS_GENERATOR (generator));

  if (generator == NULL || generator != self->generator)
    gcogen_hop (restart, &(Call) { self, 0, generator });
}

/**
 * gcogen_list_model_get_loading:
 * @self: a model
 *
 * Gets #GcogenListModel:loading.
 *
 * Returns: whether the model is waiting for items
 *
 * Since: 1.0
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
 * Returns: whether the load has ended, failed or been stopped
 *
 * Since: 1.0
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
 *
 * Since: 1.0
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
 *
 * Since: 1.0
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
  self->n_wanted = self->n_taken;
  gcogen_load_want (self, self->page_size);
  notify (self, PROP_PAGE_SIZE);
}

/**
 * gcogen_list_model_set_page_size:
 * @self: a model
 * @page_size: how many items to load at a time, or 0 to load them all
 *
 * Sets #GcogenListModel:page-size. An endless generator needs one.
 *
 * Since: 1.0
 */
void
gcogen_list_model_set_page_size (GcogenListModel *self, guint page_size)
{
  g_return_if_fail (GCOGEN_IS_LIST_MODEL (self));

  if (page_size != self->page_size)
    gcogen_hop (change_page_size, &(Call) { self, page_size, NULL });
}

static void
start_page (gpointer data)
{
  g_autoptr (GcogenListModel) self = g_object_ref (data);

  gcogen_load_want (self, self->n_taken - gcogen_load_count_waiting (self) + self->page_size);
  gcogen_load_update (self);
}

/**
 * gcogen_list_model_load_more:
 * @self: a model
 *
 * Starts to load one page past the items that are there, as a "Show More" button would.
 *
 * Since: 1.0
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
 *
 * Since: 1.0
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
 *
 * Since: 1.0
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

/**
 * gcogen_list_model_get_max_items:
 * @self: a model
 *
 * Gets #GcogenListModel:max-items.
 *
 * Returns: the most items that the list keeps, or 0 for all
 *
 * Since: 1.1
 */
guint
gcogen_list_model_get_max_items (GcogenListModel *self)
{
  g_return_val_if_fail (GCOGEN_IS_LIST_MODEL (self), 0);

  return self->max_items;
}

static void
change_max_items (gpointer data)
{
  const Call *call = data;

  gcogen_load_set_max_items (call->self, call->number);
  notify (call->self, PROP_MAX_ITEMS);
}

/**
 * gcogen_list_model_set_max_items:
 * @self: a model
 * @max_items: the most items to keep, or 0 for all
 *
 * Keeps only the newest items, or in a sorted list the first ones. The others are freed, so the list
 * can follow an endless generator in flat memory; they do not come back when there is room again.
 *
 * A list that is too long already is cut when the main loop next runs.
 *
 * Since: 1.1
 */
void
gcogen_list_model_set_max_items (GcogenListModel *self, guint max_items)
{
  g_return_if_fail (GCOGEN_IS_LIST_MODEL (self));

  if (max_items != self->max_items)
    gcogen_hop (change_max_items, &(Call) { self, max_items, NULL });
}

/**
 * gcogen_list_model_get_descending:
 * @self: a model
 *
 * Gets #GcogenListModel:descending.
 *
 * Returns: whether a sorted list has the greatest first
 *
 * Since: 1.1
 */
gboolean
gcogen_list_model_get_descending (GcogenListModel *self)
{
  g_return_val_if_fail (GCOGEN_IS_LIST_MODEL (self), FALSE);

  return self->rules.is_descending;
}

static void
notify_descending (gpointer self)
{
  notify (self, PROP_DESCENDING);
}

/**
 * gcogen_list_model_set_descending:
 * @self: a model
 * @descending: whether a sorted list has the greatest first
 *
 * Reverses the order of a sort key or a compare function. Rows that sort alike still stay in the order
 * in which they came. Set it before the main loop runs: a load that has taken an element goes on as
 * it began.
 *
 * Since: 1.1
 */
void
gcogen_list_model_set_descending (GcogenListModel *self, gboolean descending)
{
  g_return_if_fail (GCOGEN_IS_LIST_MODEL (self));

  if (self->rules.is_descending == (descending != FALSE))
    return;
  self->rules.is_descending = descending != FALSE;
  gcogen_hop (notify_descending, self);
}
