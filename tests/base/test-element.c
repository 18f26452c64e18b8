/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include <gcogen/base/gcogen-element-value-private.h>
#include <gcogen/gcogen.h>
#include <math.h>

typedef struct
{
  char *name;
  int age;
} Person;

static void
copy_person (gpointer copy, gconstpointer element)
{
  const Person *person = element;

  *(Person *) copy = (Person) { g_strdup (person->name), person->age };
}

static void
clear_person (gpointer element)
{
  g_free (((Person *) element)->name);
}

static GType person_get_type (void);
GCOGEN_DEFINE_STRUCT_TYPE (Person, person, copy_person, clear_person)

static void
test_sizes (void)
{
  g_assert_cmpuint (gcogen_element_type_get (G_TYPE_UCHAR)->size, ==, 1);
  g_assert_cmpuint (gcogen_element_type_get (G_TYPE_FILE_TYPE)->size, ==, sizeof (int));
  g_assert_cmpuint (gcogen_element_type_get (G_TYPE_FILE)->size, ==, sizeof (gpointer));
  g_assert_cmpuint (gcogen_element_type_get (G_TYPE_VALUE)->size, ==, sizeof (GValue));
  g_assert_cmpuint (gcogen_element_type_get (person_get_type ())->size, ==, sizeof (Person));
  g_assert_null (gcogen_element_type_get (G_TYPE_INVALID));
  g_assert_null (gcogen_element_type_get (G_TYPE_NONE));
  g_assert_null (gcogen_element_type_get (G_TYPE_BOXED));
}

static void
test_copies_own (void)
{
  const GcogenElementType *type = gcogen_element_type_get (G_TYPE_OBJECT);
  g_autoptr (GObject) object = g_object_new (G_TYPE_OBJECT, NULL);
  GObject *elements[] = { object, NULL, object };
  GObject *copies[3];

  gcogen_element_type_copy (type, copies, elements, 3);
  g_assert_cmpmem (copies, sizeof copies, elements, sizeof elements);
  g_assert_cmpuint (object->ref_count, ==, 3);
  gcogen_element_type_clear (type, copies, 3);
  g_assert_cmpuint (object->ref_count, ==, 1);
}

static void
test_owned_view (void)
{
  const GcogenElementType *type = gcogen_element_type_get (GCOGEN_TYPE_VIEW);
  GcogenView *copy = gcogen_element_type_dup (type, &(GcogenView) { "a\0bcd", 3 });

  g_assert_cmpmem (copy->data, copy->length + 1, "a\0b", 4);
  gcogen_element_type_free (type, copy);
}

/* To a value and back, with the value checked by GLib's own description of it. */
static void
check_round_trip (GType gtype, gpointer element, const char *expected)
{
  const GcogenElementType *type = gcogen_element_type_get (gtype);
  g_autofree gpointer back = g_malloc (type->size);
  g_autoptr (GError) error = NULL;
  g_auto (GValue) value = G_VALUE_INIT;
  g_auto (GValue) again = G_VALUE_INIT;
  g_autofree char *found = NULL;

  gcogen_element_to_values (type, element, 1, FALSE, &value);
  gcogen_element_from_value (type, &value, back, &error);
  g_assert_no_error (error);
  gcogen_element_to_values (type, back, 1, TRUE, &again);
  gcogen_element_type_clear (type, back, 1);
  found = g_strdup_value_contents (&again);
  g_assert_cmpstr (found, ==, expected);
}

static void
test_round_trips (void)
{
  g_autoptr (GVariant) variant = g_variant_ref_sink (g_variant_new_int32 (5));
  g_auto (GValue) value = G_VALUE_INIT;
  GValue shown;

  g_value_set_string (g_value_init (&value, G_TYPE_STRING), "inner");
  check_round_trip (G_TYPE_CHAR, &(gint8) { -5 }, "-5");
  check_round_trip (G_TYPE_UCHAR, &(guint8) { 250 }, "250");
  check_round_trip (G_TYPE_BOOLEAN, &(gboolean) { TRUE }, "TRUE");
  check_round_trip (G_TYPE_INT, &(int) { G_MININT }, "-2147483648");
  check_round_trip (G_TYPE_UINT64, &(guint64) { G_MAXUINT64 }, "18446744073709551615");
  check_round_trip (G_TYPE_FLOAT, &(float) { 1.5F }, "1.500000");
  check_round_trip (G_TYPE_DOUBLE, &(double) { -2.5 }, "-2.500000");
  check_round_trip (G_TYPE_FILE_TYPE, &(int) { 2 }, "((GFileType) G_FILE_TYPE_DIRECTORY)");
  check_round_trip (G_TYPE_STRING, &(const char *) { "text" }, "\"text\"");
  check_round_trip (G_TYPE_STRING, &(const char *) { NULL }, "NULL");
  check_round_trip (G_TYPE_VALUE, &value, "\"inner\"");

  gcogen_element_type_peek_value (gcogen_element_type_get (G_TYPE_VARIANT), &variant, &shown);
  g_assert_true (g_value_get_variant (&shown) == variant);
}

static void
test_struct_moves (void)
{
  Person person = { g_strdup ("Ada"), 36 };
  const char *name = person.name;
  g_auto (GValue) value = G_VALUE_INIT;

  gcogen_element_to_values (gcogen_element_type_get (person_get_type ()), &person, 1, TRUE, &value);
  g_assert_null (person.name);
  g_assert_true (((Person *) g_value_get_boxed (&value))->name == name);
}

static gboolean
convert (GType from, gconstpointer source, GType to, gpointer element)
{
  g_autoptr (GError) error = NULL;
  GValue value;

  gcogen_element_peek_value (gcogen_element_type_get (from), source, &value);
  if (gcogen_element_from_value (gcogen_element_type_get (to), &value, element, &error))
    return TRUE;
  g_assert_error (error, G_IO_ERROR, G_IO_ERROR_INVALID_ARGUMENT);
  return FALSE;
}

static void
test_numbers (void)
{
  guint64 wide;
  float single;
  int number;

  g_assert_true (convert (G_TYPE_DOUBLE, &(double) { -3 }, G_TYPE_INT, &number));
  g_assert_cmpint (number, ==, -3);
  g_assert_true (convert (G_TYPE_INT, &(int) { 7 }, G_TYPE_UINT64, &wide));
  g_assert_cmpuint (wide, ==, 7);
  g_assert_false (convert (G_TYPE_DOUBLE, &(double) { 2.5 }, G_TYPE_INT, &number));
  g_assert_false (convert (G_TYPE_DOUBLE, &(double) { NAN }, G_TYPE_INT, &number));
  g_assert_false (convert (G_TYPE_INT64, &(gint64) { G_MAXUINT }, G_TYPE_INT, &number));
  g_assert_false (convert (G_TYPE_INT, &(int) { -1 }, G_TYPE_UINT64, &wide));
  g_assert_false (convert (G_TYPE_INT, &(int) { 256 }, G_TYPE_UCHAR, &number));
  g_assert_false (convert (G_TYPE_DOUBLE, &(double) { 1e300 }, G_TYPE_FLOAT, &single));
}

static void
test_pointers (void)
{
  g_autoptr (GObject) object = G_OBJECT (g_cancellable_new ());
  gpointer nothing = NULL;
  gpointer element;
  Person person;

  g_assert_true (convert (G_TYPE_OBJECT, &object, G_TYPE_CANCELLABLE, &element));
  g_assert_true (element == object);
  g_clear_object (&element);
  g_assert_true (convert (G_TYPE_POINTER, &nothing, G_TYPE_STRING, &element));
  g_assert_null (element);
  g_assert_false (convert (G_TYPE_OBJECT, &object, G_TYPE_FILE, &element));
  g_assert_false (convert (G_TYPE_OBJECT, &object, G_TYPE_STRING, &element));
  g_assert_false (convert (G_TYPE_STRING, &(const char *) { "1" }, G_TYPE_INT, &element));
  g_assert_false (convert (G_TYPE_POINTER, &nothing, person_get_type (), &person));
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/element/sizes", test_sizes);
  g_test_add_func ("/element/copies-own-their-contents", test_copies_own);
  g_test_add_func ("/element/owned-view-ends-in-nul", test_owned_view);
  g_test_add_func ("/element/value/round-trips", test_round_trips);
  g_test_add_func ("/element/value/owned-struct-is-moved", test_struct_moves);
  g_test_add_func ("/element/value/numbers-are-never-rounded", test_numbers);
  g_test_add_func ("/element/value/pointers-keep-their-type", test_pointers);
  return g_test_run ();
}
