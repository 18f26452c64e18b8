/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include <gcogen/scheduler/gcogen-context-guard-private.h>
#include <gcogen/scheduler/gcogen-main-scheduler.h>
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
  GcogenSourceOwner owner;
  GMainContext *owned_context; /* NULL if the context owns the scheduler instead */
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

G_DEFINE_FINAL_TYPE_WITH_CODE (GcogenMainScheduler, gcogen_main_scheduler, G_TYPE_OBJECT,
                               G_IMPLEMENT_INTERFACE (GCOGEN_TYPE_SCHEDULER,
                                                      gcogen_source_owner_iface_init))

static void
gcogen_main_scheduler_dispose (GObject *object)
{
  gcogen_source_owner_dispose ((GcogenSourceOwner *) object);

  G_OBJECT_CLASS (gcogen_main_scheduler_parent_class)->dispose (object);
}

static void
gcogen_main_scheduler_finalize (GObject *object)
{
  GcogenMainScheduler *self = GCOGEN_MAIN_SCHEDULER (object);

  if (self->owned_context != NULL)
    g_source_destroy (&self->owner.source->source);
  g_source_unref (&self->owner.source->source);
  g_clear_pointer (&self->owned_context, g_main_context_unref);

  G_OBJECT_CLASS (gcogen_main_scheduler_parent_class)->finalize (object);
}

static void
gcogen_main_scheduler_get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  GcogenMainSource *source = GCOGEN_MAIN_SCHEDULER (object)->owner.source;

  if (id == PROP_CONTEXT)
    g_value_set_boxed (value, gcogen_scheduler_get_context (GCOGEN_SCHEDULER (object)));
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
      gcogen_main_source_set_context (self->owner.source, self->owned_context);
    }
  else if (id == PROP_PRIORITY)
    g_source_set_priority (&self->owner.source->source, g_value_get_int (value));
  else
    g_atomic_int_set (&self->owner.source->time_slice, g_value_get_int (value));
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
  self->owner.source = gcogen_main_source_new (&self->owner);
}

/**
 * gcogen_main_scheduler_new:
 * @context: (nullable): a context, or %NULL for the thread-default one
 *
 * Makes a scheduler on @context, which it keeps alive. It shuts down with its last reference.
 *
 * Returns: (transfer full): the scheduler
 *
 * Since: 1.0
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
  g_hash_table_remove (contexts, self->owner.source->context);
  g_mutex_unlock (&contexts_lock);

  gcogen_main_source_set_context (self->owner.source, NULL);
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
 *
 * Since: 1.0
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
      if (context != g_main_context_default ())
        gcogen_main_source_use_own_wakeup (self->owner.source);
      g_source_set_callback (&self->owner.source->source, NULL, self, lose_context);
      gcogen_context_guard (context);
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
 *
 * Since: 1.0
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
