/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "lists.h"

typedef struct
{
  int number;
  char *name;
} Person;

static void
copy_person (gpointer copy, gconstpointer element)
{
  const Person *person = element;

  *(Person *) copy = (Person) { person->number, g_strdup (person->name) };
}

static void
clear_person (gpointer element)
{
  g_free (((Person *) element)->name);
}

GType person_get_type (void);
GCOGEN_DEFINE_STRUCT_TYPE (Person, person, copy_person, clear_person)

typedef struct
{
  GType type;
  const guint8 *elements;
  gsize count;
} Span;

static gboolean
produce_span (GcogenCoroutine *co, gpointer data, GError **error)
{
  const Span *span = data;
  const GcogenElementType *type = gcogen_element_type_get (span->type);

  for (gsize i = 0; i < span->count; i++)
    {
      GValue value;

      gcogen_element_type_peek_value (type, span->elements + i * type->size, &value);
      if (!gcogen_yield_value (co, &value))
        break;
    }
  return TRUE;
}

static GcogenListModel *
load (GType item_type, GType type, gconstpointer elements, gsize count)
{
  Span span = { type, elements, count };
  g_autoptr (GcogenGenerator) generator =
    gcogen_generator_new (type, NULL, GCOGEN_FIBER (produce_span, &span, NULL));
  GcogenListModel *model =
    g_object_new (GCOGEN_TYPE_LIST_MODEL, "generator", generator, "item-type", item_type, NULL);

  run_until_done (model);
  gcogen_generator_start_close (generator);
  g_assert_cmpuint (g_list_model_get_item_type (G_LIST_MODEL (model)), ==, item_type);
  return model;
}

/* The model keeps the item alive. */
static gpointer
peek (GcogenListModel *model, guint position)
{
  g_autoptr (GObject) item = g_list_model_get_item (G_LIST_MODEL (model), position);

  return item;
}

static void
assert_shows (GcogenItem *item, const char *expected_string, double expected_number)
{
  g_autofree char *string = NULL;
  double number;

  g_object_get (item, "string", &string, "number", &number, NULL);
  g_assert_cmpstr (string, ==, expected_string);
  g_assert_cmpfloat (number, ==, expected_number);
}

static void
test_text (void)
{
  const char *const strings[] = { "<b>é</b>", NULL, "a\xff" };
  const GcogenView views[] = { { "abcdef", 3 }, { "a\0b", 3 }, { NULL, 0 } };
  g_autoptr (GcogenListModel) model = load (GCOGEN_TYPE_ITEM, G_TYPE_STRING, strings, 3);
  g_autoptr (GcogenListModel) lines = load (GCOGEN_TYPE_ITEM, GCOGEN_TYPE_VIEW, views, 3);

  assert_shows (peek (model, 0), "<b>é</b>", 0);
  assert_shows (peek (model, 1), NULL, 0);
  assert_shows (peek (model, 2), "a\uFFFD", 0);
  g_assert_cmpstr (g_value_get_string (gcogen_item_get_value (peek (model, 2))), ==, "a\xff");
  assert_shows (peek (lines, 0), "abc", 0);
  assert_shows (peek (lines, 1), "a\uFFFDb", 0);
  assert_shows (peek (lines, 2), NULL, 0);
}

static void
test_entries (void)
{
  const char *path = "/root/folder/caf\xe9";
  const GcogenEntry entries[] = { { path, path + 6, path + 13, .depth = 2 }, { NULL } };
  g_autoptr (GcogenListModel) model = load (G_TYPE_OBJECT, GCOGEN_TYPE_ENTRY, entries, 2);

  assert_shows (peek (model, 0), "folder/caf\uFFFD", 0);
  assert_shows (peek (model, 1), NULL, 0);
}

static void
test_numbers (void)
{
  g_autoptr (GcogenListModel) doubles = load (G_TYPE_OBJECT, G_TYPE_DOUBLE, &(double) { 1e-9 }, 1);
  g_autoptr (GcogenListModel) longs =
    load (G_TYPE_OBJECT, G_TYPE_INT64, &(gint64) { G_MAXINT64 }, 1);
  g_autoptr (GcogenListModel) booleans = load (G_TYPE_OBJECT, G_TYPE_BOOLEAN, &(gboolean) { 1 }, 1);
  GValue *value;

  assert_shows (peek (doubles, 0), "1e-09", 1e-9);
  assert_shows (peek (longs, 0), "9223372036854775807", 0x1p63);
  assert_shows (peek (booleans, 0), "TRUE", 1);

  g_object_get (peek (longs, 0), "value", &value, NULL);
  g_assert_cmpint (g_value_get_int64 (value), ==, G_MAXINT64);
  g_boxed_free (G_TYPE_VALUE, value);
}

static void
test_structs (void)
{
  char name[] = "name";
  const Person people[] = { { 1, name }, { 2, name }, { 3, NULL } };
  g_autoptr (GBytes) bytes = g_bytes_new ("abc", 3);
  g_autoptr (GcogenListModel) boxed = load (G_TYPE_OBJECT, G_TYPE_BYTES, &bytes, 1);
  g_autoptr (GcogenListModel) model = load (G_TYPE_OBJECT, person_get_type (), people, 3);
  g_autoptr (GcogenItem) item = g_list_model_get_item (G_LIST_MODEL (model), 1);
  const Person *person;

  g_assert_true (g_value_get_boxed (gcogen_item_get_value (peek (boxed, 0))) == bytes);
  g_assert_true (peek (model, 1) == item);
  g_assert_true (peek (model, 0) != item);

  name[0] = 'x';
  g_clear_object (&model);
  person = g_value_get_boxed (gcogen_item_get_value (item));
  g_assert_cmpint (person->number, ==, 2);
  g_assert_cmpstr (person->name, ==, "name");
  assert_shows (item, NULL, 0);
}

static void
test_null_objects (void)
{
  g_autoptr (GFile) file = g_file_new_for_path ("a");
  GFile *const files[] = { file, NULL, file };
  g_autoptr (GcogenListModel) any = load (G_TYPE_OBJECT, G_TYPE_FILE, files, 3);
  g_autoptr (GcogenListModel) strict = load (G_TYPE_FILE, G_TYPE_FILE, files, 3);

  g_assert_true (peek (any, 0) == file && peek (any, 2) == file);
  g_assert_null (g_value_get_object (gcogen_item_get_value (peek (any, 1))));

  g_assert_cmpuint (count_items (strict), ==, 1);
  g_assert_error (gcogen_list_model_get_error (strict), G_IO_ERROR, G_IO_ERROR_INVALID_DATA);
  g_assert_cmpstr (gcogen_list_model_get_error (strict)->message, ==,
                   "A list of GFile cannot hold an element that is NULL");
}

static void
test_values (void)
{
  g_autoptr (GFile) file = g_file_new_for_path ("a");
  GValue values[3] = { G_VALUE_INIT };
  g_autoptr (GcogenListModel) any = NULL;
  g_autoptr (GcogenListModel) strict = NULL;
  g_autoptr (GcogenListModel) wrapped = NULL;

  g_value_set_object (g_value_init (&values[0], G_TYPE_OBJECT), file);
  g_value_set_int (g_value_init (&values[1], G_TYPE_INT), 7);
  any = load (G_TYPE_OBJECT, G_TYPE_VALUE, values, 3);
  strict = load (G_TYPE_FILE, G_TYPE_VALUE, values, 3);
  wrapped = load (GCOGEN_TYPE_ITEM, G_TYPE_VALUE, values, 3);
  g_value_unset (&values[0]);

  g_assert_true (peek (any, 0) == file);
  assert_shows (peek (any, 1), "7", 7);
  assert_shows (peek (any, 2), NULL, 0);
  g_assert_null (gcogen_item_get_value (peek (any, 2)));

  g_assert_true (peek (strict, 0) == file);
  g_assert_cmpuint (count_items (strict), ==, 1);
  g_assert_cmpstr (gcogen_list_model_get_error (strict)->message, ==,
                   "A list of GFile cannot hold an element of type gint");

  g_assert_true (g_value_get_object (gcogen_item_get_value (peek (wrapped, 0))) == file);
}

static void
test_release (void)
{
  g_autoptr (GObject) object = g_object_new (G_TYPE_OBJECT, NULL);
  GObject *objects[2000];
  g_autoptr (GcogenListModel) model = NULL;

  for (gsize i = 0; i < G_N_ELEMENTS (objects); i++)
    objects[i] = object;
  model = load (GCOGEN_TYPE_ITEM, G_TYPE_OBJECT, objects, G_N_ELEMENTS (objects));
  g_assert_true (GCOGEN_IS_ITEM (peek (model, 700)));
  g_assert_cmpuint (object->ref_count, ==, 2001);

  gcogen_list_model_set_generator (model, NULL);
  g_assert_cmpuint (object->ref_count, ==, 2001);
  run_until_idle ();
  g_assert_cmpuint (object->ref_count, ==, 1);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/item/text-is-valid-and-unchanged", test_text);
  g_test_add_func ("/item/entry-shows-its-relative-path", test_entries);
  g_test_add_func ("/item/numbers", test_numbers);
  g_test_add_func ("/item/keeps-its-identity-and-outlives-the-model", test_structs);
  g_test_add_func ("/item/null-is-wrapped-or-reported", test_null_objects);
  g_test_add_func ("/item/values-show-their-objects", test_values);
  g_test_add_func ("/item/old-rows-are-freed-from-the-main-loop", test_release);
  return g_test_run ();
}
