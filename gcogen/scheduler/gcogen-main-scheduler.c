/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include <gcogen/scheduler/gcogen-context-source-private.h>
#include <gcogen/scheduler/gcogen-main-scheduler-private.h>
#include <gcogen/scheduler/gcogen-main-source-private.h>

/**
 * SECTION:gcogen-main-scheduler
 * @title: GcogenMainScheduler
 * @short_description: The scheduler on a GMainContext
 *
 * One #GSource runs all the work, for one time slice in each iteration of the main loop. Its
 * priority is below that of GTK's redraws, so a window stays alive beside endless work.
 *
 * Each context has one such scheduler that is made on need, and asynchronous calls use it. Make
 * another to run some work with its own priority or time slice.
 */

struct _GcogenMainScheduler
{
  GObject parent_instance;

  GcogenMainSource *source;
  GMainContext *owned_context; /* NULL if the context owns the scheduler instead */
  gboolean is_private;
  GSource *driver;
  GcogenScheduler *host; /* only compared */
};

enum
{
  PROP_CONTEXT = 1,
  PROP_PRIORITY,
  PROP_TIME_SLICE,
  N_PROPS,
};

static GMutex contexts_lock;
static GHashTable *contexts; /* from a context to the scheduler that it owns */

static void scheduler_iface_init (GcogenSchedulerInterface *iface);

G_DEFINE_FINAL_TYPE_WITH_CODE (GcogenMainScheduler, gcogen_main_scheduler, G_TYPE_OBJECT,
                               G_IMPLEMENT_INTERFACE (GCOGEN_TYPE_SCHEDULER, scheduler_iface_init))

static GcogenMainSource *
get_source (GcogenScheduler *scheduler)
{
  return ((GcogenMainScheduler *) scheduler)->source;
}

static gboolean
main_post (GcogenScheduler *scheduler, GcogenWork *work)
{
  return gcogen_main_source_post (get_source (scheduler), work, FALSE);
}

static gboolean
main_defer (GcogenScheduler *scheduler, GcogenWork *work)
{
  return gcogen_main_source_post (get_source (scheduler), work, TRUE);
}

static gboolean
main_add_timer (GcogenScheduler *scheduler, GcogenTimer *timer)
{
  return gcogen_main_source_add_timer (get_source (scheduler), timer);
}

static gboolean
main_remove_timer (GcogenScheduler *scheduler, GcogenTimer *timer)
{
  return gcogen_run_queue_remove_timer (&get_source (scheduler)->queue, timer);
}

static GMainContext *
main_get_context (GcogenScheduler *scheduler)
{
  return g_atomic_pointer_get (&get_source (scheduler)->context);
}

static void
main_shutdown (GcogenScheduler *scheduler)
{
  gcogen_run_queue_shutdown (&get_source (scheduler)->queue, NULL);
}

static void
scheduler_iface_init (GcogenSchedulerInterface *iface)
{
  iface->post = main_post;
  iface->defer = main_defer;
  iface->add_timer = main_add_timer;
  iface->remove_timer = main_remove_timer;
  iface->get_context = main_get_context;
  iface->shutdown = main_shutdown;
}

static void
clear_driver (GcogenMainScheduler *self)
{
  if (self->driver != NULL)
    gcogen_context_source_detach (g_steal_pointer (&self->driver));
}

static void
gcogen_main_scheduler_dispose (GObject *object)
{
  GcogenMainScheduler *self = GCOGEN_MAIN_SCHEDULER (object);

  gcogen_run_queue_disown (&self->source->queue);
  gcogen_scheduler_shutdown (GCOGEN_SCHEDULER (self));

  G_OBJECT_CLASS (gcogen_main_scheduler_parent_class)->dispose (object);
}

static void
gcogen_main_scheduler_finalize (GObject *object)
{
  GcogenMainScheduler *self = GCOGEN_MAIN_SCHEDULER (object);

  clear_driver (self);
  if (self->owned_context != NULL)
    g_source_destroy (&self->source->source);
  g_source_unref (&self->source->source);
  g_clear_pointer (&self->owned_context, g_main_context_unref);

  G_OBJECT_CLASS (gcogen_main_scheduler_parent_class)->finalize (object);
}

static void
gcogen_main_scheduler_get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  GcogenMainSource *source = GCOGEN_MAIN_SCHEDULER (object)->source;

  if (id == PROP_CONTEXT)
    g_value_set_boxed (value, main_get_context (GCOGEN_SCHEDULER (object)));
  else if (id == PROP_PRIORITY)
    g_value_set_int (value, g_source_get_priority (&source->source));
  else
    g_value_set_int (value, g_atomic_int_get (&source->time_slice));
}

static void
gcogen_main_scheduler_set_property (GObject *object, guint id, const GValue *value,
                                    GParamSpec *pspec)
{
  GcogenMainScheduler *self = GCOGEN_MAIN_SCHEDULER (object);

  if (id == PROP_CONTEXT)
    {
      GMainContext *context = g_value_get_boxed (value);

      self->owned_context =
        context != NULL ? g_main_context_ref (context) : g_main_context_ref_thread_default ();
      self->source = gcogen_main_source_new (GCOGEN_SCHEDULER (self), self->owned_context);
      g_source_attach (&self->source->source, self->owned_context);
    }
  else if (id == PROP_PRIORITY)
    g_source_set_priority (&self->source->source, g_value_get_int (value));
  else
    g_atomic_int_set (&self->source->time_slice, g_value_get_int (value));
}

static void
gcogen_main_scheduler_class_init (GcogenMainSchedulerClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  GParamFlags flags = G_PARAM_READWRITE | G_PARAM_STATIC_STRINGS;
  static GParamSpec *properties[N_PROPS];

  object_class->dispose = gcogen_main_scheduler_dispose;
  object_class->finalize = gcogen_main_scheduler_finalize;
  object_class->get_property = gcogen_main_scheduler_get_property;
  object_class->set_property = gcogen_main_scheduler_set_property;

  /**
   * GcogenMainScheduler:context:
   *
   * The context that runs the work. The default is the thread-default one.
   */
  properties[PROP_CONTEXT] =
    g_param_spec_boxed ("context", NULL, NULL, G_TYPE_MAIN_CONTEXT, flags | G_PARAM_CONSTRUCT_ONLY);

  /**
   * GcogenMainScheduler:priority:
   *
   * The priority of all the scheduler's work. Above GTK's 120, endless work would stop redraws.
   */
  properties[PROP_PRIORITY] =
    g_param_spec_int ("priority", NULL, NULL, G_MININT, G_MAXINT, G_PRIORITY_DEFAULT_IDLE, flags);

  /**
   * GcogenMainScheduler:time-slice:
   *
   * The microseconds that work may run for in one iteration. With 0, every check preempts.
   */
  properties[PROP_TIME_SLICE] =
    g_param_spec_int ("time-slice", NULL, NULL, 0, G_MAXINT, GCOGEN_DEFAULT_TIME_SLICE, flags);

  g_object_class_install_properties (object_class, N_PROPS, properties);
}

static void
gcogen_main_scheduler_init (GcogenMainScheduler *self)
{
}

/**
 * gcogen_main_scheduler_new:
 * @context: (nullable): a context, or %NULL for the thread-default one
 *
 * Makes a scheduler on @context, which it keeps alive. It shuts down with its last reference.
 *
 * Returns: (transfer full): the scheduler
 */
GcogenScheduler *
gcogen_main_scheduler_new (GMainContext *context)
{
  return g_object_new (GCOGEN_TYPE_MAIN_SCHEDULER, "context", context, NULL);
}

/* A context that is being freed destroys its sources, which releases their callbacks. */
static void
lose_context (gpointer data)
{
  g_autoptr (GcogenMainScheduler) self = data;

  g_mutex_lock (&contexts_lock);
  g_hash_table_remove (contexts, self->source->context);
  g_mutex_unlock (&contexts_lock);

  g_mutex_lock (&self->source->queue.lock);
  g_atomic_pointer_set (&self->source->context, NULL);
  g_mutex_unlock (&self->source->queue.lock);
  gcogen_scheduler_shutdown (GCOGEN_SCHEDULER (self));
}

/**
 * gcogen_scheduler_get_for_context:
 * @context: (nullable): a context, or %NULL for the global default one
 *
 * Gets the #GcogenMainScheduler that asynchronous calls use on @context. The context owns it, and
 * shuts it down as it is freed.
 *
 * Returns: (transfer none): the scheduler
 */
GcogenScheduler *
gcogen_scheduler_get_for_context (GMainContext *context)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&contexts_lock);
  GcogenMainScheduler *self;

  if (context == NULL)
    context = g_main_context_default ();
  if (contexts == NULL)
    contexts = g_hash_table_new (NULL, NULL);

  self = g_hash_table_lookup (contexts, context);
  if (self == NULL)
    {
      self = GCOGEN_MAIN_SCHEDULER (gcogen_main_scheduler_new (context));
      g_clear_pointer (&self->owned_context, g_main_context_unref);
      g_source_set_callback (&self->source->source, NULL, self, lose_context);
      g_hash_table_insert (contexts, context, self);
    }
  return (GcogenScheduler *) self;
}

/**
 * gcogen_scheduler_get_thread_default:
 *
 * Gets the scheduler on which something that is started here would run: the current one, unless
 * another context has been pushed since, and otherwise that of the thread-default context.
 *
 * Returns: (transfer none): a serial scheduler
 */
GcogenScheduler *
gcogen_scheduler_get_thread_default (void)
{
  GcogenScheduler *current = gcogen_scheduler_get_current ();
  GMainContext *context = gcogen_context_get_thread_default ();

  if (current != NULL && gcogen_scheduler_get_context (current) == context)
    return current;
  return gcogen_scheduler_get_for_context (context);
}

GcogenScheduler *
gcogen_private_scheduler_new (void)
{
  /* A host polls it without owning it, and must still be woken by a source that a thread adds. */
  g_autoptr (GMainContext) context =
    g_main_context_new_with_flags (G_MAIN_CONTEXT_FLAGS_OWNERLESS_POLLING);
  GcogenScheduler *scheduler = gcogen_main_scheduler_new (context);

  ((GcogenMainScheduler *) scheduler)->is_private = TRUE;
  return scheduler;
}

gboolean
gcogen_scheduler_is_private (GcogenScheduler *self)
{
  return GCOGEN_IS_MAIN_SCHEDULER (self) && ((GcogenMainScheduler *) self)->is_private;
}

void
gcogen_private_scheduler_set_host (GcogenScheduler *scheduler, GcogenScheduler *host)
{
  GcogenMainScheduler *self = (GcogenMainScheduler *) scheduler;
  GMainContext *context;

  if (self->host == host && !gcogen_context_source_is_lost (self->driver))
    return;

  clear_driver (self);
  context = gcogen_scheduler_get_context (host);
  self->host = context != NULL ? host : NULL;
  if (context != NULL)
    self->driver = gcogen_context_source_attach (self->owned_context, context);
}
