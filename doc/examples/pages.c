/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Shows the rows of an SQLite query a page at a time, through a GcogenListModel. Enter shows the next
 * page; "q" or the end of the input quits. The query runs only a little ahead, so it may be endless. */

#include <gcogen/gcogen.h>
#include <locale.h>
#include <sqlite3.h>
#include <stdio.h>

#define ROWS_PER_PAGE 20

G_DEFINE_AUTOPTR_CLEANUP_FUNC (sqlite3, sqlite3_close)
G_DEFINE_AUTOPTR_CLEANUP_FUNC (sqlite3_stmt, sqlite3_finalize)

typedef struct
{
  const char *path;
  const char *sql;
} Query;

static int
is_cancelled (void *cancellable)
{
  return g_cancellable_is_cancelled (cancellable);
}

static char *
format_row (sqlite3_stmt *statement)
{
  GString *row = g_string_new (NULL);

  for (int i = 0; i < sqlite3_column_count (statement); i++)
    {
      const char *text = (const char *) sqlite3_column_text (statement, i);

      g_string_append_printf (row, "%s%s", i > 0 ? "\t" : "", text != NULL ? text : "NULL");
    }
  return g_string_free (row, FALSE);
}

static gboolean
run_query (GcogenCoroutine *co, gpointer user_data, GError **error)
{
  const Query *query = user_data;
  g_autoptr (sqlite3) database = NULL;
  g_autoptr (sqlite3_stmt) statement = NULL;

  if (sqlite3_open_v2 (query->path, &database, SQLITE_OPEN_READONLY, NULL) == SQLITE_OK
      && sqlite3_prepare_v2 (database, query->sql, -1, &statement, NULL) == SQLITE_OK)
    {
      int code = SQLITE_DONE;

      sqlite3_progress_handler (database, 1000, is_cancelled,
                                gcogen_coroutine_get_cancellable (co));
      while (statement != NULL && (code = sqlite3_step (statement)) == SQLITE_ROW)
        if (!gcogen_yield_take_string (co, format_row (statement)))
          return TRUE;
      if (code == SQLITE_DONE)
        return TRUE;
    }
  g_set_error (error, G_IO_ERROR, G_IO_ERROR_FAILED, "SQLite: %s", sqlite3_errmsg (database));
  return FALSE;
}

/* Gives NULL past the last row. Asking for the rows in order is what loads the next page. */
static GcogenItem *
wait_for_row (GcogenListModel *model, guint position)
{
  while (position >= g_list_model_get_n_items (G_LIST_MODEL (model))
         && !gcogen_list_model_get_done (model))
    g_main_context_iteration (NULL, TRUE);
  return g_list_model_get_item (G_LIST_MODEL (model), position);
}

static gboolean
wants_more (GcogenListModel *model, guint n_shown)
{
  char answer[100];

  g_print ("-- %u shown, %u loaded --\n", n_shown, g_list_model_get_n_items (G_LIST_MODEL (model)));
  return fgets (answer, sizeof answer, stdin) != NULL && answer[0] != 'q';
}

static gboolean
show_pages (GcogenGenerator *rows)
{
  g_autoptr (GcogenListModel) model = gcogen_list_model_new_paged (rows, ROWS_PER_PAGE);
  const GError *error;

  for (guint i = 0;; i++)
    {
      g_autoptr (GcogenItem) row = wait_for_row (model, i);

      if (row == NULL)
        break;
      if (i > 0 && i % ROWS_PER_PAGE == 0 && !wants_more (model, i))
        return TRUE;
      g_print ("%s\n", gcogen_item_get_string (row));
    }

  error = gcogen_list_model_get_error (model);
  if (error != NULL)
    g_printerr ("pages: %s\n", error->message);
  return error == NULL;
}

int
main (int argc, char **argv)
{
  g_autoptr (GcogenGenerator) rows = NULL;
  Query query;
  gboolean ok;

  setlocale (LC_ALL, "");
  if (argc != 3)
    {
      g_printerr ("Usage: pages DATABASE QUERY\n");
      return 2;
    }

  query = (Query) { argv[1], argv[2] };
  rows = gcogen_generator_new (G_TYPE_STRING, NULL, GCOGEN_THREAD (run_query, &query, NULL));
  ok = show_pages (rows);

  /* Dropping the model has begun the close. This waits until the thread is done with the query. */
  gcogen_generator_close (rows, NULL, NULL);
  if (fflush (stdout) != 0 || ferror (stdout))
    {
      g_printerr ("pages: Cannot write the output\n");
      return 1;
    }
  return ok ? 0 : 1;
}
