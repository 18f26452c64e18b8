/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include <gcogen/base/gcogen-plugin-private.h>
#include <gio/gio.h>
#include <glib/gstdio.h>
#include <sys/stat.h>

/* The fixtures derive from this, and it stands in for the interface of their kind. */
#define FIXTURE_BASE G_TYPE_INITIALLY_UNOWNED

static char *fixtures;

/* The registry loads once, so a test of the loading needs a process of its own. */
static gboolean
in_own_process (void)
{
  if (g_test_subprocess ())
    return TRUE;

  g_test_trap_subprocess (NULL, 0, G_TEST_SUBPROCESS_INHERIT_STDERR);
  g_test_trap_assert_passed ();
  return FALSE;
}

static GType
find (const char *name, GError **error)
{
  return gcogen_plugin_find_type (GCOGEN_PLUGIN_KIND_IO, FIXTURE_BASE, name, error);
}

static GcogenPlugin *
find_by_file (GPtrArray *plugins, const char *basename)
{
  g_autofree char *suffix = g_strconcat ("/", basename, NULL);

  for (guint i = 0; i < plugins->len; i++)
    {
      const char *filename = gcogen_plugin_get_filename (plugins->pdata[i]);

      if (filename != NULL && g_str_has_suffix (filename, suffix))
        return plugins->pdata[i];
    }

  g_error ("%s is not listed", basename);
}

static void
assert_mentions (const GError *error, const char *text)
{
  if (strstr (error->message, text) == NULL)
    g_error ("“%s” does not mention “%s”", error->message, text);
}

static void
test_is_described (void)
{
  g_autoptr (GPtrArray) plugins = gcogen_plugin_list ();
  GcogenPlugin *plugin = find_by_file (plugins, "good.so");

  g_assert_cmpint (gcogen_plugin_get_kind (plugin), ==, GCOGEN_PLUGIN_KIND_IO);
  g_assert_cmpstr (gcogen_plugin_get_name (plugin), ==, "good");
  g_assert_cmpstr (gcogen_plugin_get_description (plugin), ==, "A fixture");
  g_assert_cmpstr (g_type_name (gcogen_plugin_get_implementation (plugin)), ==, "Fixture-good");
  g_assert_null (gcogen_plugin_get_error (plugin));
}

static void
test_others_load_beside_broken_ones (void)
{
  const char *expected[] = { "good", "zz-last", NULL };
  g_auto (GStrv) names = gcogen_plugin_list_names (GCOGEN_PLUGIN_KIND_IO, FIXTURE_BASE);

  g_assert_cmpstrv (names, expected);
}

typedef struct
{
  const char *file;
  GcogenPluginError code;
  const char *cause;
} BrokenCase;

static const BrokenCase broken_cases[] = {
  { "text.so", GCOGEN_PLUGIN_ERROR_LOAD, "ELF" },
  { "unresolved.so", GCOGEN_PLUGIN_ERROR_LOAD, "fixture_missing_function" },
  { "no-entry.so", GCOGEN_PLUGIN_ERROR_NO_ENTRY_POINT, "gcogen_module_get_abi_version" },
  { "half-entry.so", GCOGEN_PLUGIN_ERROR_NO_ENTRY_POINT, "gcogen_module_describe" },
  { "other-abi.so", GCOGEN_PLUGIN_ERROR_ABI_VERSION, "version 999" },
  { "bad-kind.so", GCOGEN_PLUGIN_ERROR_INVALID, "kind 77" },
  { "bad-name.so", GCOGEN_PLUGIN_ERROR_INVALID, "two words" },
  { "second-good.so", GCOGEN_PLUGIN_ERROR_DUPLICATE, "/good.so" },
  { "abstract.so", GCOGEN_PLUGIN_ERROR_WRONG_TYPE, "instantiated" },
  { "no-buffer.so", GCOGEN_PLUGIN_ERROR_WRONG_TYPE, "GcogenBuffer" },
  { "no-scheduler.so", GCOGEN_PLUGIN_ERROR_WRONG_TYPE, "GcogenScheduler" },
};

static void
test_broken (gconstpointer data)
{
  const BrokenCase *expected = data;
  g_autoptr (GPtrArray) plugins = gcogen_plugin_list_broken ();
  GcogenPlugin *plugin = find_by_file (plugins, expected->file);
  const GError *error = gcogen_plugin_get_error (plugin);

  g_assert_error (error, GCOGEN_PLUGIN_ERROR, (int) expected->code);
  assert_mentions (error, gcogen_plugin_get_filename (plugin));
  assert_mentions (error, expected->cause);
  g_assert_cmpuint (gcogen_plugin_get_implementation (plugin), ==, G_TYPE_INVALID);
}

static void
test_unknown_name_lists_what_is_known (void)
{
  g_autoptr (GError) error = NULL;

  g_assert_cmpuint (find ("gold\xff", &error), ==, G_TYPE_INVALID);
  g_assert_error (error, GCOGEN_PLUGIN_ERROR, GCOGEN_PLUGIN_ERROR_NOT_FOUND);
  assert_mentions (error, "“gold");
  assert_mentions (error, "known: good, zz-last;");
  assert_mentions (error, fixtures);
  assert_mentions (error, "other-abi.so");
  g_assert_true (g_utf8_validate (error->message, -1, NULL));
  g_assert_null (strchr (error->message, '\n'));
}

static void
test_kinds_have_their_own_names (void)
{
  for (int kind = GCOGEN_PLUGIN_KIND_BUFFER; kind <= GCOGEN_PLUGIN_KIND_SCHEDULER; kind++)
    {
      g_autoptr (GError) error = NULL;

      gcogen_plugin_find_type (kind, FIXTURE_BASE, "good", &error);
      g_assert_error (error, GCOGEN_PLUGIN_ERROR, GCOGEN_PLUGIN_ERROR_NOT_FOUND);
      assert_mentions (error, kind == GCOGEN_PLUGIN_KIND_BUFFER ? "no buffer" : "no scheduler");
    }
}

static void
test_broken_name_gives_its_error (void)
{
  g_autoptr (GError) error = NULL;

  g_assert_cmpuint (find ("abstract", &error), ==, G_TYPE_INVALID);
  g_assert_error (error, GCOGEN_PLUGIN_ERROR, GCOGEN_PLUGIN_ERROR_WRONG_TYPE);
  assert_mentions (error, "abstract.so");
}

static void
test_interface_is_checked_each_time (void)
{
  g_autoptr (GError) error = NULL;

  g_assert_cmpuint (find ("good", NULL), !=, G_TYPE_INVALID);
  gcogen_plugin_find_type (GCOGEN_PLUGIN_KIND_IO, G_TYPE_INITABLE, "good", &error);
  g_assert_error (error, GCOGEN_PLUGIN_ERROR, GCOGEN_PLUGIN_ERROR_WRONG_TYPE);
  assert_mentions (error, "good.so");
  assert_mentions (error, "GInitable");
}

static void
test_type_outlives_its_objects (void)
{
  GType type = find ("good", NULL);

  for (int i = 0; i < 2; i++)
    {
      g_assert_finalize_object (g_object_ref_sink (g_object_new (type, NULL)));
      g_assert_cmpuint (find ("good", NULL), ==, type);
    }
}

static gpointer
find_after_barrier (gpointer barrier)
{
  pthread_barrier_wait (barrier);
  return GSIZE_TO_POINTER (find ("zz-last", NULL));
}

static void
test_loads_once_from_many_threads (void)
{
  GThread *threads[8];
  pthread_barrier_t barrier;

  if (!in_own_process ())
    return;

  pthread_barrier_init (&barrier, NULL, G_N_ELEMENTS (threads));
  for (gsize i = 0; i < G_N_ELEMENTS (threads); i++)
    threads[i] = g_thread_new ("finder", find_after_barrier, &barrier);
  for (gsize i = 0; i < G_N_ELEMENTS (threads); i++)
    {
      GType type = GPOINTER_TO_SIZE (g_thread_join (threads[i]));

      g_assert_cmpstr (g_type_name (type), ==, "Fixture-zz-last");
    }
  pthread_barrier_destroy (&barrier);
}

static void
test_current_folder_is_never_searched (void)
{
  g_auto (GStrv) folders = NULL;

  if (!in_own_process ())
    return;

  g_assert_no_errno (g_chdir (fixtures));
  g_setenv ("GCOGEN_PLUGIN_PATH", ":.:../fixtures::", TRUE);

  g_assert_cmpuint (find ("good", NULL), ==, G_TYPE_INVALID);
  folders = gcogen_plugin_list_folders ();
  g_assert_cmpuint (g_strv_length (folders), ==, 0);
}

static void
test_folder_named_twice_loads_once (void)
{
  g_autofree char *path = g_strconcat ("/no/such/folder:", fixtures, ":", fixtures, "/.", NULL);
  g_autoptr (GPtrArray) broken = NULL;

  if (!in_own_process ())
    return;

  g_setenv ("GCOGEN_PLUGIN_PATH", path, TRUE);
  broken = gcogen_plugin_list_broken ();
  g_assert_cmpuint (broken->len, ==, G_N_ELEMENTS (broken_cases));
}

static void
test_pipe_is_refused (void)
{
  g_autoptr (GPtrArray) broken = NULL;
  g_autofree char *folder = NULL;
  g_autofree char *pipe = NULL;

  if (!in_own_process ())
    return;

  folder = g_dir_make_tmp (NULL, NULL);
  pipe = g_build_filename (folder, "pipe.so", NULL);
  g_assert_no_errno (mkfifo (pipe, 0600));
  g_setenv ("GCOGEN_PLUGIN_PATH", folder, TRUE);

  broken = gcogen_plugin_list_broken ();
  g_assert_no_errno (g_remove (pipe));
  g_assert_no_errno (g_rmdir (folder));
  assert_mentions (gcogen_plugin_get_error (find_by_file (broken, "pipe.so")), "regular file");
}

static void
assert_register_fails (GcogenPluginKind kind, const char *name, GType type, GcogenPluginError code)
{
  g_autoptr (GError) error = NULL;

  g_assert_false (gcogen_plugin_register (kind, name, "", type, &error));
  g_assert_error (error, GCOGEN_PLUGIN_ERROR, (int) code);
}

static void
test_application_registers_a_type (void)
{
  const GcogenPluginKind io = GCOGEN_PLUGIN_KIND_IO;
  g_autoptr (GError) error = NULL;

  if (!in_own_process ())
    return;

  assert_register_fails (io, "good", G_TYPE_MENU, GCOGEN_PLUGIN_ERROR_DUPLICATE);
  assert_register_fails (io, "", G_TYPE_MENU, GCOGEN_PLUGIN_ERROR_INVALID);
  assert_register_fails (io, "mine", G_TYPE_INT, GCOGEN_PLUGIN_ERROR_WRONG_TYPE);
  assert_register_fails (io, "mine", G_TYPE_INVALID, GCOGEN_PLUGIN_ERROR_WRONG_TYPE);
  assert_register_fails (GCOGEN_PLUGIN_KIND_BUFFER, "mine", G_TYPE_MENU,
                         GCOGEN_PLUGIN_ERROR_WRONG_TYPE);

  g_assert_true (gcogen_plugin_register (io, "mine", "Mine", G_TYPE_MENU, &error));
  g_assert_cmpuint (gcogen_plugin_find_type (io, G_TYPE_MENU_MODEL, "mine", &error), ==,
                    G_TYPE_MENU);
  g_assert_no_error (error);
  assert_register_fails (io, "mine", G_TYPE_MENU, GCOGEN_PLUGIN_ERROR_DUPLICATE);
}

int
main (int argc, char **argv)
{
  g_autofree char *built = NULL;

  g_test_init (&argc, &argv, NULL);
  built = g_test_build_filename (G_TEST_BUILT, "fixtures", NULL);
  fixtures = g_canonicalize_filename (built, NULL);
  g_setenv ("GCOGEN_PLUGIN_PATH", fixtures, TRUE);

  g_test_add_func ("/plugin/is-described", test_is_described);
  g_test_add_func ("/plugin/others-load-beside-broken-ones", test_others_load_beside_broken_ones);
  g_test_add_func ("/plugin/unknown-name-lists-what-is-known",
                   test_unknown_name_lists_what_is_known);
  g_test_add_func ("/plugin/kinds-have-their-own-names", test_kinds_have_their_own_names);
  g_test_add_func ("/plugin/broken-name-gives-its-error", test_broken_name_gives_its_error);
  g_test_add_func ("/plugin/interface-is-checked-each-time", test_interface_is_checked_each_time);
  g_test_add_func ("/plugin/type-outlives-its-objects", test_type_outlives_its_objects);
  g_test_add_func ("/plugin/loads-once-from-many-threads", test_loads_once_from_many_threads);
  g_test_add_func ("/plugin/current-folder-is-never-searched",
                   test_current_folder_is_never_searched);
  g_test_add_func ("/plugin/folder-named-twice-loads-once", test_folder_named_twice_loads_once);
  g_test_add_func ("/plugin/pipe-is-refused", test_pipe_is_refused);
  g_test_add_func ("/plugin/application-registers-a-type", test_application_registers_a_type);

  for (gsize i = 0; i < G_N_ELEMENTS (broken_cases); i++)
    {
      g_autofree char *path = g_strconcat ("/plugin/broken/", broken_cases[i].file, NULL);

      g_test_add_data_func (path, &broken_cases[i], test_broken);
    }

  return g_test_run ();
}
