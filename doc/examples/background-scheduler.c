/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* A scheduler plugin. Its work runs on the thread-default context, when nothing else is ready. */

#include <gcogen/gcogen.h>

G_DECLARE_FINAL_TYPE (MyBackground, my_background, MY, BACKGROUND, GObject)

struct _MyBackground
{
  GObject parent_instance;
  GcogenScheduler *serial;
};

static GcogenScheduler *
pin (GcogenScheduler *scheduler)
{
  return MY_BACKGROUND (scheduler)->serial;
}

/* gcogen_scheduler_post() would call refused work as dropped, which is the caller's job here. */
static gboolean
post (GcogenScheduler *scheduler, GcogenWork *work)
{
  GcogenScheduler *serial = MY_BACKGROUND (scheduler)->serial;

  return GCOGEN_SCHEDULER_GET_IFACE (serial)->post (serial, work);
}

static void
shut_down (GcogenScheduler *scheduler)
{
  gcogen_scheduler_shutdown (MY_BACKGROUND (scheduler)->serial);
}

static void
scheduler_init (GcogenSchedulerInterface *iface)
{
  iface->pin = pin;
  iface->post = post;
  iface->shutdown = shut_down;
}

G_DEFINE_FINAL_TYPE_WITH_CODE (MyBackground, my_background, G_TYPE_OBJECT,
                               G_IMPLEMENT_INTERFACE (GCOGEN_TYPE_SCHEDULER, scheduler_init))

static void
finalize (GObject *object)
{
  g_object_unref (MY_BACKGROUND (object)->serial);
  G_OBJECT_CLASS (my_background_parent_class)->finalize (object);
}

static void
my_background_class_init (MyBackgroundClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = finalize;
}

static void
my_background_init (MyBackground *self)
{
  self->serial = gcogen_main_scheduler_new (g_main_context_get_thread_default ());
  g_object_set (self->serial, "priority", G_PRIORITY_LOW, NULL);
}

GCOGEN_DEFINE_PLUGIN (GCOGEN_PLUGIN_KIND_SCHEDULER, background, "background",
                      "Runs when nothing else is ready", my_background_get_type)
