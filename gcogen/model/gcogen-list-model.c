/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include <gcogen/base/gcogen-hop.h>
#include <gcogen/generator/gcogen-consume.h>
#include <gcogen/generator/gcogen-iter-private.h>
#include <gcogen/model/gcogen-list-model.h>
#include <gcogen/model/gcogen-pace-private.h>
#include <gcogen/model/gcogen-rows-private.h>
#include <gcogen/scheduler/gcogen-main-scheduler.h>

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

struct _GcogenListModel
{
  GObject parent_instance;

  /* The properties, as they have been announced. */
  GcogenGenerator *generator;
  GType item_type;
  guint page_size;
  guint n_items;
  gboolean is_loading;
  gboolean is_complete;
  GError *error;

  GcogenScheduler *scheduler;
  GcogenWaiter *loader;
  GcogenGenerator *source; /* what fills the rows, until it is over */
  GcogenIter iter;
  GError *failure; /* to announce after the rows that came before it */
  GcogenRows *rows;
  guint64 n_wanted; /* counts only with a page size */
  GcogenPace pace;

  GcogenWaiter *sweeper;
  GQueue old_rows;

  /* Handlers and the producer may call back in. What they ask for waits until they have returned,
   * or the handlers after them would get their signals in the wrong order. */
  gboolean is_busy;
  gboolean must_restart;
  gboolean must_wake;
};

enum
{
  PROP_GENERATOR = 1,
  PROP_ITEM_TYPE,
  PROP_N_ITEMS,
  PROP_LOADING,
  PROP_COMPLETE,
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

static guint
count_missing (GcogenListModel *self)
{
  if (self->source == NULL)
    return 0;
  if (self->page_size == 0)
    return G_MAXUINT;
  return MIN (self->n_wanted - MIN (self->n_wanted, self->n_items), G_MAXUINT);
}

static void
stop (GcogenListModel *self)
{
  g_autoptr (GcogenGenerator) source = g_steal_pointer (&self->source);

  gcogen_iter_clear (&self->iter);
  if (source != NULL)
    gcogen_generator_start_close (source);
}

static void
restart (GcogenListModel *self)
{
  guint n_removed = self->n_items;

  self->must_restart = FALSE;
  stop (self);
  g_clear_error (&self->failure);
  if (self->rows != NULL)
    {
      g_queue_push_tail (&self->old_rows, g_steal_pointer (&self->rows));
      gcogen_waiter_wake (self->sweeper);
    }

  g_set_object (&self->source, self->generator);
  self->n_items = 0;
  self->n_wanted = self->page_size;
  self->pace = GCOGEN_PACE_INIT;
  self->must_wake = TRUE;

  if (n_removed > 0)
    {
      g_list_model_items_changed (G_LIST_MODEL (self), 0, n_removed, 0);
      notify (self, PROP_N_ITEMS);
    }
}

static void
announce_state (GcogenListModel *self)
{
  gboolean is_loading = count_missing (self) > 0;
  gboolean is_complete = self->source == NULL && self->rows != NULL;

  g_object_freeze_notify (G_OBJECT (self));
  if (self->is_loading != is_loading)
    notify (self, PROP_LOADING);
  if (self->is_complete != is_complete)
    notify (self, PROP_COMPLETE);
  if (self->failure != NULL || (self->error != NULL && !is_complete))
    {
      g_clear_error (&self->error);
      self->error = g_steal_pointer (&self->failure);
      notify (self, PROP_ERROR);
    }
  self->is_loading = is_loading;
  self->is_complete = is_complete;
  g_object_thaw_notify (G_OBJECT (self));
}

/* Carries out what has been asked for, and ends the busy spell. The caller holds a reference. */
static void
settle (GcogenListModel *self)
{
  do
    {
      while (self->must_restart)
        restart (self);
      announce_state (self);
    }
  while (self->must_restart);

  /* While the model rests it makes no claim, so that nothing holds up a close. */
  if (count_missing (self) == 0)
    gcogen_iter_clear (&self->iter);
  else if (self->must_wake)
    gcogen_waiter_wake (self->loader);
  self->must_wake = FALSE;
  self->is_busy = FALSE;
}

/* Puts up to @n_rows more in the rows, and returns how the last pull turned out. */
static GcogenStatus
gather (GcogenListModel *self, guint n_rows)
{
  GcogenIter *iter = &self->iter;
  gsize size = iter->element_type->size;

  do
    {
      GcogenStatus status = gcogen_iter_poll (iter, self->loader);
      gsize count;

      if (status == GCOGEN_STATUS_ERROR)
        gcogen_iter_take_error (iter, &self->failure);
      if (status != GCOGEN_STATUS_READY)
        return status;
      if (iter->cursor == iter->limit)
        continue;

      count = iter->cursor + size == iter->limit ? 1 : MIN (gcogen_iter_count (iter), n_rows);
      count = gcogen_rows_append (self->rows, iter->cursor, count,
                                  (iter->run_flags & GCOGEN_RUN_OWNED) != 0, &self->failure);
      if (count == 0)
        return GCOGEN_STATUS_ERROR;
      iter->cursor += count * size;
      n_rows -= count;
      if (iter->cursor == iter->limit && (iter->run_flags & GCOGEN_RUN_FLUSHED) != 0)
        break;
    }
  while (n_rows > 0 && !self->must_restart
         && !(GCOGEN_READ_FLAG_ (iter->preempt) && gcogen_waiter_need_preempt (self->loader)));
  return GCOGEN_STATUS_READY;
}

static void
announce_rows (GcogenListModel *self)
{
  guint position = self->n_items;
  guint n_added = gcogen_rows_get_length (self->rows) - position;
  gint64 start = g_get_monotonic_time ();

  if (n_added == 0)
    return;
  self->n_items += n_added;
  g_list_model_items_changed (G_LIST_MODEL (self), position, 0, n_added);
  notify (self, PROP_N_ITEMS);
  gcogen_pace_record (&self->pace, n_added, g_get_monotonic_time () - start);
}

static void
load_batch (GcogenListModel *self)
{
  GcogenStatus status;

  if (self->iter.element_type == NULL)
    gcogen_iter_init (&self->iter, self->source);
  if (self->rows == NULL)
    self->rows = gcogen_rows_new (self->iter.element_type, self->item_type);

  status = gather (self, MIN (count_missing (self), self->pace.limit));
  if (status == GCOGEN_STATUS_READY)
    self->must_wake = TRUE;
  else if (status != GCOGEN_STATUS_PENDING)
    g_clear_object (&self->source);

  if (!self->must_restart)
    announce_rows (self);
}

static void
load (gpointer data)
{
  g_autoptr (GcogenListModel) self = g_object_ref (data);

  /* A handler or the producer is running a main loop. */
  if (self->is_busy)
    {
      self->must_wake = TRUE;
      return;
    }

  self->is_busy = TRUE;
  announce_state (self);
  if (count_missing (self) > 0 && !self->must_restart)
    load_batch (self);
  settle (self);
}

/* Freeing a million objects at once would drop several frames. */
static void
sweep (gpointer data)
{
  g_autoptr (GcogenListModel) self = g_object_ref (data);
  GcogenRows *rows = g_queue_pop_head (&self->old_rows);
  gboolean has_more;

  if (rows == NULL)
    return;
  do
    has_more = gcogen_rows_shrink (rows);
  while (has_more && !gcogen_waiter_need_preempt (self->sweeper));

  if (has_more)
    g_queue_push_head (&self->old_rows, rows);
  else
    gcogen_rows_free (rows);
  if (!g_queue_is_empty (&self->old_rows))
    gcogen_waiter_wake (self->sweeper);
}

static void
want (GcogenListModel *self, guint64 n_wanted)
{
  self->n_wanted = MAX (self->n_wanted, n_wanted);
  if (self->source != NULL)
    gcogen_waiter_wake (self->loader);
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
    want (self, MAX (self->n_wanted, self->n_items) + self->page_size);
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

  if (self->is_busy)
    self->must_restart = TRUE;
  else
    stop (self);
  g_clear_object (&self->generator);

  G_OBJECT_CLASS (gcogen_list_model_parent_class)->dispose (object);
}

static void
gcogen_list_model_finalize (GObject *object)
{
  GcogenListModel *self = GCOGEN_LIST_MODEL (object);

  gcogen_waiter_retire (self->loader);
  gcogen_waiter_retire (self->sweeper);
  g_clear_pointer (&self->rows, gcogen_rows_free);
  g_queue_clear_full (&self->old_rows, (GDestroyNotify) gcogen_rows_free);
  g_clear_error (&self->error);
  g_object_unref (self->scheduler);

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
  else if (id == PROP_COMPLETE)
    g_value_set_boolean (value, self->is_complete);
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
   * GcogenListModel:complete:
   *
   * Whether the generator has ended or failed, so that no more items will come.
   */
  properties[PROP_COMPLETE] = g_param_spec_boolean ("complete", NULL, NULL, FALSE, readable);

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
  self->scheduler = gcogen_main_scheduler_new (NULL);
  self->loader = gcogen_waiter_new (self->scheduler, load, self);
  self->sweeper = gcogen_waiter_new (self->scheduler, sweep, self);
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
  gboolean was_busy = self->is_busy;

  self->is_busy = TRUE;
  self->must_restart = TRUE;
  g_set_object (&self->generator, call->object);
  if (!was_busy)
    settle (self);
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
 * gcogen_list_model_get_complete:
 * @self: a model
 *
 * Gets #GcogenListModel:complete.
 *
 * Returns: whether the generator has ended or failed
 */
gboolean
gcogen_list_model_get_complete (GcogenListModel *self)
{
  g_return_val_if_fail (GCOGEN_IS_LIST_MODEL (self), FALSE);

  return self->is_complete;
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
  want (self, self->page_size);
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

  want (self, (guint64) self->n_items + self->page_size);
  if (self->is_busy)
    return;
  self->is_busy = TRUE;
  settle (self);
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
