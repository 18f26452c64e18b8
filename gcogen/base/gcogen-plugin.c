/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include <gcogen/base/gcogen-plugin-module-private.h>
#include <gcogen/base/gcogen-plugin-private.h>
#include <glib/gi18n-lib.h>

/**
 * SECTION:gcogen-plugin
 * @title: GcogenPlugin
 * @short_description: the registry of buffers and schedulers
 *
 * Buffers and schedulers are found by name. They come from modules that use
 * GCOGEN_DEFINE_PLUGIN(), or from the application, through gcogen_plugin_register().
 *
 * The modules are loaded when the registry is first used, and never unloaded. A broken one does
 * not stop the others: gcogen_plugin_list_broken() tells what is wrong with it.
 *
 * Any thread may call these functions.
 */

/**
 * GcogenPlugin:
 *
 * The description of one plugin. It never changes, and lasts as long as the process.
 */
struct _GcogenPlugin
{
  GObject parent_instance;

  GcogenPlugin *next;
  GcogenPluginKind kind;
  char *name;
  char *description;
  char *filename;
  GType type;
  GError *error;

  /* The last interface that the type was seen to have; atomic. */
  GType checked_interface;
};

G_DEFINE_FINAL_TYPE (GcogenPlugin, gcogen_plugin, G_TYPE_OBJECT)

/* The lists only grow, under the lock, and are read without it. The lock is recursive because a
 * module's own code runs under it. */
static GRecMutex lock;
static GcogenPlugin *usable_plugins;
static GcogenPlugin *broken_plugins;
static GStrv folders;

static void
gcogen_plugin_finalize (GObject *object)
{
  GcogenPlugin *self = GCOGEN_PLUGIN (object);

  g_free (self->name);
  g_free (self->description);
  g_free (self->filename);
  g_clear_error (&self->error);

  G_OBJECT_CLASS (gcogen_plugin_parent_class)->finalize (object);
}

static void
gcogen_plugin_class_init (GcogenPluginClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = gcogen_plugin_finalize;
}

static void
gcogen_plugin_init (GcogenPlugin *self)
{
}

static GcogenPlugin *
follow (GcogenPlugin **link)
{
  return g_atomic_pointer_get (link);
}

static void
append (GcogenPlugin **link, GcogenPlugin *plugin)
{
  while (*link != NULL)
    link = &(*link)->next;
  g_atomic_pointer_set (link, plugin);
}

static GcogenPlugin *
lookup (GcogenPlugin **list, GcogenPluginKind kind, const char *name)
{
  for (GcogenPlugin *plugin = follow (list); plugin != NULL; plugin = follow (&plugin->next))
    if (plugin->kind == kind && plugin->name != NULL && strcmp (plugin->name, name) == 0)
      return plugin;

  return NULL;
}

static char *
describe_origin (GcogenPlugin *plugin)
{
  if (plugin->filename != NULL)
    return g_filename_display_name (plugin->filename);

  return g_strdup (plugin->name != NULL ? plugin->name : "");
}

static void
name_origin_in_error (GcogenPlugin *plugin, GError **error)
{
  g_autofree char *origin = describe_origin (plugin);

  /* Translators: the cause follows. */
  g_prefix_error (error, _("Cannot use the plugin “%s”: "), origin);
}

static gboolean
set_identity (GcogenPlugin *plugin, GcogenPluginKind kind, const char *name,
              const char *description, GError **error)
{
  GcogenPlugin *other;

  if ((guint) kind > GCOGEN_PLUGIN_KIND_IO)
    {
      g_set_error (error, GCOGEN_PLUGIN_ERROR, GCOGEN_PLUGIN_ERROR_INVALID,
                   _("There is no plugin kind %u"), (guint) kind);
      return FALSE;
    }

  plugin->kind = kind;
  plugin->name = g_utf8_make_valid (name != NULL ? name : "", -1);
  plugin->description = g_utf8_make_valid (description != NULL ? description : "", -1);
  name = plugin->name;

  if (name[0] == '\0' || name[strspn (name, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "-_")] != '\0')
    {
      g_set_error (error, GCOGEN_PLUGIN_ERROR, GCOGEN_PLUGIN_ERROR_INVALID,
                   _("The name “%s” is not made of ASCII letters, digits, “-” and “_”"), name);
      return FALSE;
    }

  other = lookup (&usable_plugins, kind, name);
  if (other != NULL)
    {
      g_autofree char *owner =
        other->filename != NULL ? describe_origin (other) : g_strdup (g_type_name (other->type));

      g_set_error (error, GCOGEN_PLUGIN_ERROR, GCOGEN_PLUGIN_ERROR_DUPLICATE,
                   _("The name “%s” is taken by %s"), name, owner);
      return FALSE;
    }

  return TRUE;
}

static gboolean
check_interface (GType type, const char *interface_name, GError **error)
{
  GType interface = g_type_from_name (interface_name);

  if (interface != G_TYPE_INVALID && g_type_is_a (type, interface))
    return TRUE;

  g_set_error (error, GCOGEN_PLUGIN_ERROR, GCOGEN_PLUGIN_ERROR_WRONG_TYPE,
               _("The type %s does not implement %s"), g_type_name (type), interface_name);
  return FALSE;
}

static gboolean
set_type (GcogenPlugin *plugin, GType type, GError **error)
{
  /* By name, because the interfaces are built on this registry. A type that has one has
   * registered it. The I/O interface is private, and is checked on use. */
  static const char *const interface_names[] = {
    [GCOGEN_PLUGIN_KIND_BUFFER] = "GcogenBuffer",
    [GCOGEN_PLUGIN_KIND_SCHEDULER] = "GcogenScheduler",
    [GCOGEN_PLUGIN_KIND_IO] = "GObject",
  };

  if (!G_TYPE_IS_OBJECT (type) || G_TYPE_IS_ABSTRACT (type))
    {
      g_set_error_literal (error, GCOGEN_PLUGIN_ERROR, GCOGEN_PLUGIN_ERROR_WRONG_TYPE,
                           _("Its type is not an object type that can be instantiated"));
      return FALSE;
    }

  if (!check_interface (type, interface_names[plugin->kind], error))
    return FALSE;

  plugin->type = type;
  return TRUE;
}

static gboolean
read_entry (GcogenPlugin *plugin, const GcogenPluginEntry *entry, GError **error)
{
  const char *name = NULL;
  const char *description = NULL;
  GcogenPluginKind kind = entry->describe (&name, &description);

  return set_identity (plugin, kind, name, description, error)
         && set_type (plugin, entry->register_type (), error);
}

/* Loads a built-in plugin, given its entry, or else a module. */
static void
load (const GcogenPluginEntry *builtin, const char *filename)
{
  GcogenPlugin *plugin = g_object_new (GCOGEN_TYPE_PLUGIN, NULL);
  GcogenPluginEntry entry;

  plugin->filename = g_strdup (filename);

  if (builtin != NULL)
    read_entry (plugin, builtin, &plugin->error);
  else if (gcogen_plugin_module_open (filename, &entry, &plugin->error))
    read_entry (plugin, &entry, &plugin->error);

  name_origin_in_error (plugin, &plugin->error);
  append (plugin->error == NULL ? &usable_plugins : &broken_plugins, plugin);
}

static void
ensure_loaded (void)
{
  g_autoptr (GRecMutexLocker) locker = g_rec_mutex_locker_new (&lock);
  g_auto (GStrv) files = NULL;

  if (folders != NULL)
    return;

  folders = gcogen_plugin_module_list_folders ();
  files = gcogen_plugin_module_list_files (folders);

  for (const GcogenPluginEntry *entry = gcogen_plugin_builtins; entry->describe != NULL; entry++)
    load (entry, NULL);
  for (GStrv file = files; *file != NULL; file++)
    load (NULL, *file);
}

static GPtrArray *
copy_list (GcogenPlugin **list)
{
  GPtrArray *plugins = g_ptr_array_new ();

  ensure_loaded ();
  for (GcogenPlugin *plugin = follow (list); plugin != NULL; plugin = follow (&plugin->next))
    g_ptr_array_add (plugins, plugin);

  return plugins;
}

static int
compare_plugins (gconstpointer a, gconstpointer b)
{
  const GcogenPlugin *first = *(GcogenPlugin *const *) a;
  const GcogenPlugin *second = *(GcogenPlugin *const *) b;

  if (first->kind != second->kind)
    return (int) first->kind - (int) second->kind;

  return strcmp (first->name, second->name);
}

/**
 * gcogen_plugin_list:
 *
 * Lists the plugins that can be used, sorted by kind and then by name.
 *
 * Returns: (transfer container) (element-type GcogenPlugin): the plugins
 *
 * Since: 1.0
 */
GPtrArray *
gcogen_plugin_list (void)
{
  GPtrArray *plugins = copy_list (&usable_plugins);

  g_ptr_array_sort (plugins, compare_plugins);
  return plugins;
}

/**
 * gcogen_plugin_list_broken:
 *
 * Lists the modules that were refused, in the order of the search. Each has a file name and an
 * error; it has a name, a kind and a description only if loading got that far.
 *
 * Returns: (transfer container) (element-type GcogenPlugin): the broken plugins
 *
 * Since: 1.0
 */
GPtrArray *
gcogen_plugin_list_broken (void)
{
  return copy_list (&broken_plugins);
}

/**
 * gcogen_plugin_list_folders:
 *
 * Lists the folders that were searched for modules, in order.
 *
 * Returns: (transfer full) (array zero-terminated=1) (element-type filename): the folders
 *
 * Since: 1.0
 */
GStrv
gcogen_plugin_list_folders (void)
{
  ensure_loaded ();
  return g_strdupv (folders);
}

/**
 * gcogen_plugin_register:
 * @kind: what @type provides
 * @name: the name to find it by: ASCII letters, digits, `-` and `_`
 * @description: one line that says what it is
 * @type: an object type that implements the interface of @kind
 * @error: return location for a #GCOGEN_PLUGIN_ERROR
 *
 * Makes one of the application's own types known by name, as if a module had provided it.
 *
 * Returns: %FALSE if the name is taken or not valid, or the type is unfit
 *
 * Since: 1.0
 */
gboolean
gcogen_plugin_register (GcogenPluginKind kind, const char *name, const char *description,
                        GType type, GError **error)
{
  g_return_val_if_fail (name != NULL, FALSE);
  g_return_val_if_fail (description != NULL, FALSE);
  g_return_val_if_fail (error == NULL || *error == NULL, FALSE);

  g_autoptr (GcogenPlugin) plugin = g_object_new (GCOGEN_TYPE_PLUGIN, NULL);
  g_autoptr (GRecMutexLocker) locker = g_rec_mutex_locker_new (&lock);

  ensure_loaded ();
  if (!set_identity (plugin, kind, name, description, error) || !set_type (plugin, type, error))
    {
      name_origin_in_error (plugin, error);
      return FALSE;
    }

  append (&usable_plugins, g_steal_pointer (&plugin));
  return TRUE;
}

GStrv
gcogen_plugin_list_names (GcogenPluginKind kind, GType required_interface)
{
  g_autoptr (GPtrArray) plugins = gcogen_plugin_list ();
  g_autoptr (GStrvBuilder) names = g_strv_builder_new ();

  for (guint i = 0; i < plugins->len; i++)
    {
      GcogenPlugin *plugin = plugins->pdata[i];

      if (plugin->kind == kind && g_type_is_a (plugin->type, required_interface))
        g_strv_builder_add (names, plugin->name);
    }

  return g_strv_builder_end (names);
}

static char *
join_for_display (GStrv items)
{
  g_autofree char *joined = g_strjoinv (", ", items);

  /* Translators: stands for an empty list of names or of folders. */
  return items[0] != NULL ? g_filename_display_name (joined) : g_strdup (_("none"));
}

static void
set_not_found_error (GcogenPluginKind kind, GType required_interface, const char *name,
                     GError **error)
{
  g_auto (GStrv) names = gcogen_plugin_list_names (kind, required_interface);
  g_autofree char *known = join_for_display (names);
  g_autofree char *searched = join_for_display (folders);
  g_autofree char *shown = g_utf8_make_valid (name, -1);
  g_autoptr (GString) message = g_string_new (NULL);

  if (kind == GCOGEN_PLUGIN_KIND_BUFFER)
    g_string_printf (message, _("There is no buffer named “%s”"), shown);
  else if (kind == GCOGEN_PLUGIN_KIND_SCHEDULER)
    g_string_printf (message, _("There is no scheduler named “%s”"), shown);
  else
    g_string_printf (message, _("There is no I/O back end named “%s”"), shown);

  g_string_append_printf (message, _(" (known: %s; folders searched: %s)"), known, searched);

  /* A module that broke before it could give its name may be the one that is wanted. */
  for (GcogenPlugin *plugin = broken_plugins; plugin != NULL; plugin = plugin->next)
    if (plugin->name == NULL)
      g_string_append_printf (message, ". %s", plugin->error->message);

  g_set_error_literal (error, GCOGEN_PLUGIN_ERROR, GCOGEN_PLUGIN_ERROR_NOT_FOUND, message->str);
}

static G_NO_INLINE GType
find_type_first_time (GcogenPluginKind kind, GType required_interface, const char *name,
                      GError **error)
{
  GcogenPlugin *plugin;

  ensure_loaded ();

  plugin = lookup (&usable_plugins, kind, name);
  if (plugin == NULL)
    {
      plugin = lookup (&broken_plugins, kind, name);
      if (plugin != NULL)
        g_propagate_error (error, g_error_copy (plugin->error));
      else
        set_not_found_error (kind, required_interface, name, error);
      return G_TYPE_INVALID;
    }

  if (!check_interface (plugin->type, g_type_name (required_interface), error))
    {
      name_origin_in_error (plugin, error);
      return G_TYPE_INVALID;
    }

  __atomic_store_n (&plugin->checked_interface, required_interface, __ATOMIC_RELAXED);
  return plugin->type;
}

GType
gcogen_plugin_find_type (GcogenPluginKind kind, GType required_interface, const char *name,
                         GError **error)
{
  GcogenPlugin *plugin = lookup (&usable_plugins, kind, name);

  if (plugin != NULL
      && __atomic_load_n (&plugin->checked_interface, __ATOMIC_RELAXED) == required_interface)
    return plugin->type;

  return find_type_first_time (kind, required_interface, name, error);
}

/**
 * gcogen_plugin_get_kind:
 * @self: a plugin
 *
 * Gets what the plugin provides. It means nothing for a broken plugin that has no name.
 *
 * Returns: the kind
 *
 * Since: 1.0
 */
GcogenPluginKind
gcogen_plugin_get_kind (GcogenPlugin *self)
{
  g_return_val_if_fail (GCOGEN_IS_PLUGIN (self), GCOGEN_PLUGIN_KIND_BUFFER);

  return self->kind;
}

/**
 * gcogen_plugin_get_name:
 * @self: a plugin
 *
 * Gets the name that the plugin is found by.
 *
 * Returns: (nullable): the name, or %NULL for a module that broke before it gave one
 *
 * Since: 1.0
 */
const char *
gcogen_plugin_get_name (GcogenPlugin *self)
{
  g_return_val_if_fail (GCOGEN_IS_PLUGIN (self), NULL);

  return self->name;
}

/**
 * gcogen_plugin_get_description:
 * @self: a plugin
 *
 * Gets the line that says what the plugin is.
 *
 * Returns: the description, which may be empty
 *
 * Since: 1.0
 */
const char *
gcogen_plugin_get_description (GcogenPlugin *self)
{
  g_return_val_if_fail (GCOGEN_IS_PLUGIN (self), NULL);

  return self->description != NULL && self->description[0] != '\0' ? _(self->description) : "";
}

/**
 * gcogen_plugin_get_filename:
 * @self: a plugin
 *
 * Gets the module's file.
 *
 * Returns: (type filename) (nullable): an absolute path, or %NULL if the plugin is linked in or
 *   the application registered it
 *
 * Since: 1.0
 */
const char *
gcogen_plugin_get_filename (GcogenPlugin *self)
{
  g_return_val_if_fail (GCOGEN_IS_PLUGIN (self), NULL);

  return self->filename;
}

/**
 * gcogen_plugin_get_implementation:
 * @self: a plugin
 *
 * Gets the type that the plugin provides. Its properties are the settings of the plugin.
 *
 * Returns: the type, or %G_TYPE_INVALID for a broken plugin
 *
 * Since: 1.0
 */
GType
gcogen_plugin_get_implementation (GcogenPlugin *self)
{
  g_return_val_if_fail (GCOGEN_IS_PLUGIN (self), G_TYPE_INVALID);

  return self->type;
}

/**
 * gcogen_plugin_get_error:
 * @self: a plugin
 *
 * Gets the reason why the plugin was refused. The message names the file and the cause.
 *
 * Returns: (transfer none) (nullable): a #GCOGEN_PLUGIN_ERROR, or %NULL if the plugin can be used
 *
 * Since: 1.0
 */
const GError *
gcogen_plugin_get_error (GcogenPlugin *self)
{
  g_return_val_if_fail (GCOGEN_IS_PLUGIN (self), NULL);

  return self->error;
}
