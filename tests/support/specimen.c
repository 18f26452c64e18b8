/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "specimen.h"

#include "stage.h"

#include <stdlib.h>

/* What a counted element owns. */
typedef struct
{
  int number;
  int inverse;
} Token;

/* Plain, and of a size that is no power of two. */
typedef struct
{
  int numbers[3];
} Triple;

/* Too large to wait inside the producer's handle. */
typedef struct
{
  gint64 before;
  Token *token;
  gint64 after;
} Record;

static GType token_get_type (void);
static GType triple_get_type (void);
static GType record_get_type (void);

static int n_live;

static void
count_death (gpointer unused)
{
  int before = g_atomic_int_add (&n_live, -1);

  g_assert_cmpint (before, >, 0);
  if (before == 1)
    stage_notify ();
}

static Token *
token_new (int number)
{
  g_atomic_int_inc (&n_live);
  return g_memdup2 (&(Token) { number, ~number }, sizeof (Token));
}

static int
token_to_int (const Token *self)
{
  g_assert_nonnull (self);
  g_assert_cmpint (self->inverse, ==, ~self->number);
  return self->number;
}

static Token *
token_copy (const Token *self)
{
  return token_new (token_to_int (self));
}

static void
token_free (gpointer data)
{
  Token *self = data;

  self->inverse = token_to_int (self);
  g_free (self);
  count_death (NULL);
}

static void
record_copy (gpointer copy, gconstpointer element)
{
  *(Record *) copy = *(const Record *) element;
  ((Record *) copy)->token = token_copy (((const Record *) element)->token);
}

static void
record_clear (gpointer element)
{
  if (((Record *) element)->token != NULL)
    token_free (((Record *) element)->token);
}

G_DEFINE_BOXED_TYPE (Token, token, token_copy, token_free)
GCOGEN_DEFINE_STRUCT_TYPE (Triple, triple, NULL, NULL)
GCOGEN_DEFINE_STRUCT_TYPE (Record, record, record_copy, record_clear)

G_DECLARE_FINAL_TYPE (SpecimenObject, specimen_object, SPECIMEN, OBJECT, GObject)

struct _SpecimenObject
{
  GObject parent_instance;
  Token *token;
};

G_DEFINE_FINAL_TYPE (SpecimenObject, specimen_object, G_TYPE_OBJECT)

static void
specimen_object_finalize (GObject *object)
{
  token_free (((SpecimenObject *) object)->token);

  G_OBJECT_CLASS (specimen_object_parent_class)->finalize (object);
}

static void
specimen_object_class_init (SpecimenObjectClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = specimen_object_finalize;
}

static void
specimen_object_init (SpecimenObject *self)
{
}

GType
specimen_get_type (guint index)
{
  const GType types[SPECIMEN_N_TYPES] = {
    G_TYPE_INT,
    G_TYPE_INT64,
    G_TYPE_DOUBLE,
    G_TYPE_STRING,
    GCOGEN_TYPE_VIEW,
    G_TYPE_VARIANT,
    G_TYPE_VALUE,
    token_get_type (),
    triple_get_type (),
    record_get_type (),
    specimen_object_get_type (),
  };

  return types[index];
}

static void
make_text (GType type, int number, gpointer element)
{
  char digits[16];
  gsize length = g_snprintf (digits, sizeof digits, "%d", number);

  if (type == G_TYPE_STRING)
    *(char **) element = g_strdup (digits);
  else
    gcogen_element_type_copy (gcogen_element_type_get (type), element,
                              &(GcogenView) { digits, length }, 1);
}

static void
make_counted (GType type, Token *token, gpointer element)
{
  if (type == G_TYPE_VARIANT)
    *(GVariant **) element = g_variant_ref_sink (g_variant_new_from_data (
      G_VARIANT_TYPE ("(ii)"), token, sizeof *token, TRUE, token_free, token));
  else if (type == G_TYPE_VALUE)
    g_value_take_boxed (g_value_init (memset (element, 0, sizeof (GValue)), token_get_type ()),
                        token);
  else if (type == token_get_type ())
    *(Token **) element = token;
  else if (type == record_get_type ())
    *(Record *) element = (Record) { token->number, token, token->number };
  else
    (*(SpecimenObject **) element = g_object_new (type, NULL))->token = token;
}

void
specimen_make (GType type, int number, gpointer element)
{
  if (type == G_TYPE_INT)
    *(int *) element = number;
  else if (type == G_TYPE_INT64)
    *(gint64 *) element = number;
  else if (type == G_TYPE_DOUBLE)
    *(double *) element = number;
  else if (type == G_TYPE_STRING || type == GCOGEN_TYPE_VIEW)
    make_text (type, number, element);
  else if (type == triple_get_type ())
    *(Triple *) element = (Triple) { { number, number, number } };
  else
    make_counted (type, token_new (number), element);
}

static int
text_to_int (const char *text, gsize length)
{
  char *end;
  int number = (int) strtol (text, &end, 10);

  g_assert_true (length > 0 && end == text + length);
  return number;
}

static int
agree (gint64 first, gint64 second, gint64 third)
{
  g_assert_true (first == second && second == third);
  return (int) first;
}

int
specimen_to_int (GType type, gconstpointer element)
{
  const gpointer *pointer = element;
  const GcogenView *view = element;
  const Triple *triple = element;
  const Record *record = element;

  if (type == G_TYPE_INT)
    return *(const int *) element;
  if (type == G_TYPE_INT64)
    return (int) *(const gint64 *) element;
  if (type == G_TYPE_DOUBLE)
    return (int) *(const double *) element;
  if (type == G_TYPE_STRING)
    return text_to_int (*pointer, strlen (*pointer));
  if (type == GCOGEN_TYPE_VIEW)
    return text_to_int (view->data, view->length);
  if (type == G_TYPE_VARIANT)
    return token_to_int (g_variant_get_data (*pointer));
  if (type == G_TYPE_VALUE)
    return token_to_int (g_value_get_boxed (element));
  if (type == token_get_type ())
    return token_to_int (*pointer);
  if (type == triple_get_type ())
    return agree (triple->numbers[0], triple->numbers[1], triple->numbers[2]);
  if (type == record_get_type ())
    return agree (record->before, token_to_int (record->token), record->after);
  return token_to_int (((SpecimenObject *) *pointer)->token);
}

int
specimen_value_to_int (const GValue *value)
{
  GType type = G_VALUE_TYPE (value);
  gboolean is_struct =
    type == GCOGEN_TYPE_VIEW || type == triple_get_type () || type == record_get_type ();

  return specimen_to_int (type, is_struct ? g_value_get_boxed (value) : &value->data[0]);
}

#define PULL(bytes, ...)                                                                           \
  case bytes:                                                                                      \
    return n_elements == NULL                                                                      \
             ? gcogen_iter_next (iter, Specimen##bytes, type->gtype, error)                        \
             : gcogen_iter_next_batch (iter, Specimen##bytes, type->gtype, n_elements, error);

gconstpointer
specimen_pull (GcogenIter *iter, const GcogenElementType *type, gsize *n_elements, GError **error)
{
  switch (type->size)
    {
      SPECIMEN_EACH_SIZE (PULL, )
    default:
      g_assert_not_reached ();
    }
}

gpointer
specimen_track (gpointer object)
{
  if (object == NULL)
    return NULL;
  g_atomic_int_inc (&n_live);
  g_object_set_data_full (object, "specimen", &n_live, count_death);
  return object;
}

int
specimen_count_live (void)
{
  return g_atomic_int_get (&n_live);
}
