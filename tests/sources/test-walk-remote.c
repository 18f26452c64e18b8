/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Walks of a remote tree that misbehaves. Each folder holds 100 files, and the root a folder "sub" too.
 * Listing that gives its files, and then fails or never answers, as the scheme of the URI says. */

#include "helpers.h"

#include <string.h>

G_DECLARE_FINAL_TYPE (RemoteFile, remote_file, TEST, REMOTE_FILE, GObject)
G_DECLARE_FINAL_TYPE (RemoteChildren, remote_children, TEST, REMOTE_CHILDREN, GFileEnumerator)

struct _RemoteFile
{
  GObject parent_instance;
  char uri[64];
};

struct _RemoteChildren
{
  GFileEnumerator parent_instance;
  guint n_given;
};

static void file_iface_init (GFileIface *iface);

G_DEFINE_FINAL_TYPE_WITH_CODE (RemoteFile, remote_file, G_TYPE_OBJECT,
                               G_IMPLEMENT_INTERFACE (G_TYPE_FILE, file_iface_init))
G_DEFINE_FINAL_TYPE (RemoteChildren, remote_children, G_TYPE_FILE_ENUMERATOR)

static int n_open;

static GFileInfo *
make_info (const char *name, GFileType type)
{
  GFileInfo *info = g_file_info_new ();

  g_file_info_set_name (info, name);
  g_file_info_set_file_type (info, type);
  return info;
}

static void
wait_for_cancel (GCancellable *cancellable)
{
  GPollFD fd;

  g_assert_true (g_cancellable_make_pollfd (cancellable, &fd));
  while (!g_cancellable_is_cancelled (cancellable))
    g_poll (&fd, 1, -1);
  g_cancellable_release_fd (cancellable);
}

static GFileInfo *
next_file (GFileEnumerator *children, GCancellable *cancellable, GError **error)
{
  const char *uri = TEST_REMOTE_FILE (g_file_enumerator_get_container (children))->uri;
  guint index = TEST_REMOTE_CHILDREN (children)->n_given++;

  if (index < 100)
    return make_info ("f", G_FILE_TYPE_REGULAR);
  if (!g_str_has_suffix (uri, "sub"))
    return index == 100 ? make_info ("sub", G_FILE_TYPE_DIRECTORY) : NULL;

  if (g_str_has_prefix (uri, "silent"))
    wait_for_cancel (cancellable);
  g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_CONNECTION_CLOSED, "The server has left");
  return NULL;
}

static gboolean
close_children (GFileEnumerator *children, GCancellable *cancellable, GError **error)
{
  g_atomic_int_add (&n_open, -1);
  return TRUE;
}

static void
remote_children_class_init (RemoteChildrenClass *klass)
{
  G_FILE_ENUMERATOR_CLASS (klass)->next_file = next_file;
  G_FILE_ENUMERATOR_CLASS (klass)->close_fn = close_children;
}

static void
remote_children_init (RemoteChildren *self)
{
  g_atomic_int_inc (&n_open);
}

static GFile *
remote_file_new (const char *folder, const char *name)
{
  RemoteFile *self = g_object_new (remote_file_get_type (), NULL);

  g_snprintf (self->uri, sizeof self->uri, "%s/%s", folder, name);
  return G_FILE (self);
}

static gboolean
is_native (GFile *file)
{
  return FALSE;
}

static char *
get_uri (GFile *file)
{
  return g_strdup (TEST_REMOTE_FILE (file)->uri);
}

static char *
get_basename (GFile *file)
{
  return g_path_get_basename (TEST_REMOTE_FILE (file)->uri);
}

static GFile *
resolve (GFile *file, const char *name)
{
  return remote_file_new (TEST_REMOTE_FILE (file)->uri, name);
}

static GFileEnumerator *
enumerate (GFile *file, const char *attributes, GFileQueryInfoFlags flags,
           GCancellable *cancellable, GError **error)
{
  return g_object_new (remote_children_get_type (), "container", file, NULL);
}

static void
file_iface_init (GFileIface *iface)
{
  iface->is_native = is_native;
  iface->get_uri = get_uri;
  iface->get_basename = get_basename;
  iface->resolve_relative_path = resolve;
  iface->enumerate_children = enumerate;
}

static void
remote_file_class_init (RemoteFileClass *klass)
{
}

static void
remote_file_init (RemoteFile *self)
{
}

static GcogenGenerator *
walk (const char *server, const char *name, GcogenWalkFlags flags)
{
  g_autoptr (GFile) root = remote_file_new (server, name);

  return gcogen_walk_tree_full (root, flags, -1, NULL, NULL, NULL, NULL);
}

/* Counts the files, and writes the count before each folder. */
typedef struct
{
  GString *text;
  guint n_files;
  guint max_files;
} Summary;

static gboolean
summarise (const GValue *value, gpointer data)
{
  const GcogenEntry *entry = g_value_get_boxed (value);
  Summary *self = data;

  if (entry->file_type == G_FILE_TYPE_REGULAR)
    self->n_files++;
  else
    g_string_append_printf (self->text, "%u %s%s|", self->n_files, entry->relative_path,
                            entry->error != NULL ? "!" : "");
  return self->n_files < self->max_files;
}

static void
assert_summary (GcogenGenerator *generator, PullMode mode, guint max_files, const char *expected)
{
  g_autoptr (GString) text = g_string_new (NULL);
  g_autoptr (GError) error = NULL;
  Summary summary = { text, 0, max_files };

  drain (generator, mode, summarise, &summary, &error);
  g_string_append_printf (text, "%u %s", summary.n_files, error != NULL ? error->message : "end");
  g_assert_cmpstr (text->str, ==, expected);
  g_assert_cmpint (g_atomic_int_get (&n_open), ==, 0);
}

static void
test_late_failure (PullMode mode)
{
  assert_summary (walk ("failing:", "top", 0), mode, G_MAXUINT, "100 sub|200 sub!|200 end");
  assert_summary (walk ("failing:", "top", GCOGEN_WALK_CONTENTS_FIRST), mode, G_MAXUINT,
                  "200 sub!|200 end");
  assert_summary (walk ("failing:", "sub", 0), mode, G_MAXUINT, "100 The server has left");
}

static void
test_silence (PullMode mode)
{
  assert_summary (walk ("silent:", "top", 0), mode, 200, "100 sub|200 end");
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  add_in_both_modes ("/walk/tells-of-a-folder-that-fails-part-way", test_late_failure);
  add_in_both_modes ("/walk/gives-what-it-has-and-closes-while-a-folder-is-silent", test_silence);
  return g_test_run ();
}
