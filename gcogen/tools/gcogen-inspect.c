/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include <gcogen/tools/gcogen-conformance-private.h>
#include <glib/gi18n-lib.h>
#include <locale.h>

#define EXIT_USAGE 2

static const char *
get_kind (GcogenPlugin *plugin)
{
  switch (gcogen_plugin_get_kind (plugin))
    {
    case GCOGEN_PLUGIN_KIND_BUFFER:
      return _("buffer");
    case GCOGEN_PLUGIN_KIND_SCHEDULER:
      return _("scheduler");
    default:
      return _("I/O back end");
    }
}

static void
print_property (GParamSpec *pspec)
{
  const char *blurb = g_param_spec_get_blurb (pspec);
  g_autofree char *initial = g_strdup_value_contents (g_param_spec_get_default_value (pspec));

  g_print ("  %-9s %s (%s, ", _("property"), pspec->name, g_type_name (pspec->value_type));
  if (!(pspec->flags & G_PARAM_WRITABLE))
    g_print ("%s)", _("read-only"));
  else if (pspec->flags & G_PARAM_CONSTRUCT_ONLY)
    g_print ("%s)", _("set at construction"));
  else
    g_print ("%s %s)", _("default"), initial);
  g_print ("%s%s\n", blurb != NULL ? ": " : "", blurb != NULL ? _(blurb) : "");
}

static const char *
get_signal_type_name (GType type)
{
  return g_type_name (type & ~G_SIGNAL_TYPE_STATIC_SCOPE);
}

static void
print_signal (guint id)
{
  GSignalQuery query;

  g_signal_query (id, &query);
  g_print ("  %-9s %s %s (", query.signal_flags & G_SIGNAL_ACTION
           ? _("action")
           : _("signal"), get_signal_type_name (query.return_type), query.signal_name);
  for (guint i = 0; i < query.n_params; i++)
    g_print ("%s%s", i > 0 ? ", " : "", get_signal_type_name (query.param_types[i]));
  g_print (")\n");
}

static void
print_plugin (GcogenPlugin *plugin)
{
  GType type = gcogen_plugin_get_implementation (plugin);
  g_autoptr (GTypeClass) class = g_type_class_ref (type);
  const char *filename = gcogen_plugin_get_filename (plugin);
  g_autofree char *file = g_filename_display_name (filename != NULL ? filename : _("linked in"));
  guint n_properties;
  guint n_signals;
  g_autofree GParamSpec **properties =
    g_object_class_list_properties (G_OBJECT_CLASS (class), &n_properties);
  g_autofree guint *signals = g_signal_list_ids (type, &n_signals);

  g_print ("%s (%s): %s\n", gcogen_plugin_get_name (plugin), get_kind (plugin),
           gcogen_plugin_get_description (plugin));
  g_print ("  %-9s %s\n", _("file"), file);
  for (guint i = 0; i < n_properties; i++)
    print_property (properties[i]);
  for (guint i = 0; i < n_signals; i++)
    print_signal (signals[i]);
}

/* The name goes out first, so that it is there even if the plugin crashes. */
static gboolean
check_plugin (GcogenPlugin *plugin, guint32 seed)
{
  gboolean is_buffer = gcogen_plugin_get_kind (plugin) == GCOGEN_PLUGIN_KIND_BUFFER;
  const char *name = gcogen_plugin_get_name (plugin);
  GcogenSubject subject = { is_buffer ? gcogen_subject_make_buffer : gcogen_subject_make_scheduler,
                            name, seed };
  g_autoptr (GError) error = NULL;

  if (gcogen_plugin_get_kind (plugin) == GCOGEN_PLUGIN_KIND_IO)
    {
      g_printerr (_("%s is neither a buffer nor a scheduler, so there are no rules for it\n"),
                    name);
      return FALSE;
    }

  for (const GcogenConformanceRule *rule = is_buffer ? gcogen_buffer_rules : gcogen_scheduler_rules;
       rule->name != NULL; rule++)
    {
      g_print ("%s: %s: ", name, rule->name);
      if (!rule->check (&subject, &error))
        {
          g_print ("%s\n", _("broken"));
          g_printerr (_("%s breaks the rule %s: %s\n"), name, rule->name, error->message);
          return FALSE;
        }
      g_print ("%s\n", _("ok"));
    }
  return TRUE;
}

/* Returns whether any was printed. A module that broke early has no name, and may be the one. */
static gboolean
print_broken (const char *name)
{
  g_autoptr (GPtrArray) broken = gcogen_plugin_list_broken ();
  gboolean printed = FALSE;

  for (guint i = 0; i < broken->len; i++)
    {
      const char *own_name = gcogen_plugin_get_name (broken->pdata[i]);

      if (name == NULL || own_name == NULL || g_str_equal (own_name, name))
        {
          g_printerr ("%s\n", gcogen_plugin_get_error (broken->pdata[i])->message);
          printed = TRUE;
        }
    }
  return printed;
}

static void
print_not_found (const char *name)
{
  g_auto (GStrv) folders = gcogen_plugin_list_folders ();

  g_printerr (_("No usable plugin is named “%s”\n"), name);
  for (guint i = 0; folders[i] != NULL; i++)
    {
      g_autofree char *folder = g_filename_display_name (folders[i]);

      g_printerr (_("Searched %s\n"), folder);
    }
  print_broken (name);
}

static gboolean
inspect (const char *name, gboolean check, guint32 seed)
{
  g_autoptr (GPtrArray) plugins = gcogen_plugin_list ();
  gboolean passed = TRUE;
  guint n_found = 0;

  for (guint i = 0; i < plugins->len; i++)
    {
      if (name != NULL && !g_str_equal (gcogen_plugin_get_name (plugins->pdata[i]), name))
        continue;
      if (n_found++ > 0)
        g_print ("\n");
      if (check)
        passed = check_plugin (plugins->pdata[i], seed) && passed;
      else
        print_plugin (plugins->pdata[i]);
    }

  if (name == NULL)
    return !print_broken (NULL);
  if (n_found == 0)
    print_not_found (name);
  return n_found > 0 && passed;
}

int
main (int argc, char **argv)
{
  g_autoptr (GOptionContext) options = g_option_context_new (N_("[NAME]"));
  g_autoptr (GError) error = NULL;
  gboolean check = FALSE;
  gboolean version = FALSE;
  int seed = 1;
  const GOptionEntry entries[] = {
    { "check", 'c', 0, G_OPTION_ARG_NONE, &check, N_("Check that the plugin keeps the rules") },
      { "seed", 0, 0, G_OPTION_ARG_INT, &seed, N_("Vary the random checks"), N_("NUMBER") },
        { "version", 0, 0, G_OPTION_ARG_NONE, &version, N_("Show the version") }, { NULL },
       };

  (void) setlocale (LC_ALL, "");
  g_option_context_set_translation_domain (options, GETTEXT_PACKAGE);
  g_option_context_set_summary (options, N_("Describe gcogen’s plugins, or check one."));
  g_option_context_add_main_entries (options, entries, GETTEXT_PACKAGE);
  if (!g_option_context_parse (options, &argc, &argv, &error))
    {
      g_printerr ("%s\n", error->message);
      return EXIT_USAGE;
    }

  if (version)
    {
      g_print ("gcogen-inspect %s\n", PACKAGE_VERSION);
      return EXIT_SUCCESS;
    }

  if (argc > 2 || (check && argc < 2))
    {
      g_printerr (_("Give the name of one plugin\n"));
      return EXIT_USAGE;
    }
  return inspect (argv[1], check, seed) ? EXIT_SUCCESS : EXIT_FAILURE;
}
