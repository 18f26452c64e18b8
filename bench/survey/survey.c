/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "survey-private.h"

#include <stdio.h>
#include <sys/resource.h>
#include <time.h>

GType survey_type;
gpointer survey_pool;

static char *buffer_name;
static gint64 start_time;
static clock_t start_cpu;

GCOGEN_DEFINE_STRUCT_TYPE (SurveyPage, survey_page, NULL, NULL)
G_DEFINE_FINAL_TYPE (SurveyItem, survey_item, G_TYPE_OBJECT)

static void
survey_item_class_init (SurveyItemClass *klass)
{
}

static void
survey_item_init (SurveyItem *self)
{
}

int
survey_page_get_number (const SurveyPage *self)
{
  return self->number;
}

int
survey_item_get_number (SurveyItem *self)
{
  return self->number;
}

gconstpointer
survey_find (gconstpointer table, gsize n_rows, gsize row_size, const char *name)
{
  for (const char *row = table; n_rows-- > 0; row += row_size)
    if (g_str_equal (*(const char *const *) row, name))
      return row;
  bench_fail ("This worker has no '%s'.", name);
}

void
survey_set_up (const char *source, const char *buffer, const char *type)
{
  const struct Named
  {
    const char *name;
    GType type;
  } types[] = {
    { "int", G_TYPE_INT },
    { "string", G_TYPE_STRING },
    { "object", survey_item_get_type () },
    { "struct", survey_page_get_type () },
  };

  survey_type = ((const struct Named *) SURVEY_FIND (types, type))->type;
  survey_pool = g_malloc0_n (SURVEY_POOL_SIZE, gcogen_element_type_get (survey_type)->size);
  for (int i = 0; i < SURVEY_POOL_SIZE; i++)
    {
      int number = SURVEY_LEAST + i % SURVEY_PERIOD;

      if (survey_type == G_TYPE_INT)
        ((int *) survey_pool)[i] = number;
      else if (survey_type == G_TYPE_STRING)
        ((char **) survey_pool)[i] = g_strnfill (number, 'x');
      else if (G_TYPE_IS_OBJECT (survey_type))
        (((SurveyItem **) survey_pool)[i] = g_object_new (survey_type, NULL))->number = number;
      else
        ((SurveyPage *) survey_pool)[i].number = number;
    }

  buffer_name = g_str_equal (buffer, "-") ? NULL : g_strdup (buffer);
  survey_choose_source (source);
}

static gboolean
has_room (GcogenBuffer *buffer, gpointer user_data)
{
  return gcogen_buffer_get_size (buffer) < 256;
}

GcogenBuffer *
survey_make_buffer (void)
{
  gboolean is_policy = g_strcmp0 (buffer_name, "policy") == 0;
  g_autoptr (GcogenBuffer) buffer = NULL;
  g_autoptr (GError) error = NULL;

  if (buffer_name != NULL)
    buffer = gcogen_buffer_new (is_policy ? "ring" : buffer_name, 0, &error);
  bench_check (error);
  return is_policy ? gcogen_policy_buffer_new (buffer, has_room, NULL, NULL)
                   : g_steal_pointer (&buffer);
}

gboolean
survey_begin (guint *n, guint *n_runs)
{
  char request[64];
  char *rest;

  if (fgets (request, sizeof request, stdin) == NULL)
    return FALSE;
  *n = g_ascii_strtoull (request, &rest, 10);
  *n_runs = g_ascii_strtoull (rest, NULL, 10);
  survey_prepare (*n);

  start_cpu = clock ();
  start_time = bench_now ();
  return TRUE;
}

void
survey_end (guint64 checksum)
{
  gint64 elapsed = bench_now () - start_time;
  gint64 cpu = (clock () - start_cpu) * (G_GINT64_CONSTANT (1000000000) / CLOCKS_PER_SEC);
  struct rusage usage;

  getrusage (RUSAGE_SELF, &usage);
  g_print ("%" G_GINT64_FORMAT " %" G_GINT64_FORMAT " %ld %" G_GUINT64_FORMAT "\n", elapsed, cpu,
           usage.ru_maxrss, checksum);
}
