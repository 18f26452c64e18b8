/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The yield and the pull of each type, from each kind of producer. */

#include "support/play.h"

/* It has the size of a pointer, so only its type tells the two apart. */
typedef struct
{
  gsize number;
} Word;

GType word_get_type (void);
GCOGEN_DEFINE_STRUCT_TYPE (Word, word, NULL, NULL)

#define N_ELEMENTS 40

static int n_live_bytes;

static void
note_free (gpointer data)
{
  g_atomic_int_add (&n_live_bytes, -1);
}

static GBytes *
make_bytes (int length)
{
  static const char zeros[N_ELEMENTS];

  g_atomic_int_inc (&n_live_bytes);
  return g_bytes_new_with_free_func (zeros, length, note_free, NULL);
}

static GVariant *
make_variant (int length)
{
  g_autoptr (GBytes) bytes = make_bytes (length);

  return g_variant_new_from_bytes (G_VARIANT_TYPE_BYTESTRING, bytes, TRUE);
}

typedef struct
{
  int i;
  GBytes *bytes;
  Word word;
} State;

static void
clear_state (gpointer state)
{
  g_clear_pointer (&((State *) state)->bytes, g_bytes_unref);
}

static GBytes *
lend_bytes (State *s)
{
  clear_state (s);
  return s->bytes = make_bytes (s->i);
}

static Word *
lend_word (State *s)
{
  s->word.number = s->i;
  return &s->word;
}

/* @yield and @YIELD use the State `s`. @pull fills `value`, which must then make @holds true of `i`. */
#define DEFINE_TEST(name, type, yield, YIELD, CType, pull, holds)                                  \
  static gboolean name##_fiber (GcogenCoroutine *co, gpointer data, GError **error)                \
  {                                                                                                \
    State state = { 0 }, *s = &state;                                                              \
    while (s->i < N_ELEMENTS && (yield))                                                           \
      s->i++;                                                                                      \
    clear_state (s);                                                                               \
    return TRUE;                                                                                   \
  }                                                                                                \
  static GcogenStep name##_frame (GcogenCoroutine *co, gpointer state)                             \
  {                                                                                                \
    State *s = state;                                                                              \
    GCOGEN_BEGIN (co);                                                                             \
    for (; s->i < N_ELEMENTS; s->i++)                                                              \
      YIELD;                                                                                       \
    GCOGEN_END (co);                                                                               \
  }                                                                                                \
  static void check_##name (const PlayKind *kind)                                                  \
  {                                                                                                \
    g_autoptr (GcogenBuffer) buffer = play_buffer_new (kind);                                      \
    g_auto (GcogenIter) iter = GCOGEN_ITER_INIT;                                                   \
    g_autoptr (GError) error = NULL;                                                               \
    State state = { 0 };                                                                           \
    CType value;                                                                                   \
    int i = 0;                                                                                     \
    gcogen_iter_start (&iter, (type), buffer,                                                      \
                       kind->is_frame ? GCOGEN_FRAME (name##_frame, &state, clear_state)           \
                                      : GCOGEN_FIBER (name##_fiber, NULL, NULL));                  \
    for (; (pull); i++)                                                                            \
      g_assert_true (holds);                                                                       \
    g_assert_no_error (error);                                                                     \
    g_assert_cmpint (i, ==, N_ELEMENTS);                                                           \
    g_assert_cmpint (n_live_bytes, ==, 0);                                                         \
  }

static gpointer
make_floating (int i)
{
  GObject *object = g_object_new (i % 2 == 0 ? G_TYPE_INITIALLY_UNOWNED : G_TYPE_OBJECT, NULL);

  g_object_force_floating (object);
  return object;
}

/* clang-format off */
DEFINE_TEST (uint, G_TYPE_UINT,
             gcogen_yield_uint (co, G_MAXUINT - s->i), GCOGEN_YIELD_UINT (co, G_MAXUINT - s->i),
             guint, gcogen_iter_next_uint (&iter, &value, &error), value == G_MAXUINT - i)
DEFINE_TEST (uint64, G_TYPE_UINT64,
             gcogen_yield_uint64 (co, G_MAXUINT64 - s->i), GCOGEN_YIELD_UINT64 (co, G_MAXUINT64 - s->i),
             guint64, gcogen_iter_next_uint64 (&iter, &value, &error), value == G_MAXUINT64 - i)
DEFINE_TEST (boolean, G_TYPE_BOOLEAN,
             gcogen_yield_boolean (co, s->i & 6), GCOGEN_YIELD_BOOLEAN (co, s->i & 6),
             gboolean, gcogen_iter_next_boolean (&iter, &value, &error), value == ((i & 6) != 0))
DEFINE_TEST (enum, G_TYPE_FILE_TYPE,
             gcogen_yield_enum (co, G_TYPE_FILE_TYPE, s->i % 7),
             GCOGEN_YIELD_ENUM (co, G_TYPE_FILE_TYPE, s->i % 7),
             int, gcogen_iter_next_enum (&iter, G_TYPE_FILE_TYPE, &value, &error), value == i % 7)
DEFINE_TEST (flags, G_TYPE_FILE_COPY_FLAGS,
             gcogen_yield_flags (co, G_TYPE_FILE_COPY_FLAGS, s->i),
             GCOGEN_YIELD_FLAGS (co, G_TYPE_FILE_COPY_FLAGS, s->i),
             guint, gcogen_iter_next_flags (&iter, G_TYPE_FILE_COPY_FLAGS, &value, &error), (int) value == i)
DEFINE_TEST (variant, G_TYPE_VARIANT,
             gcogen_yield_variant (co, make_variant (s->i)), GCOGEN_YIELD_VARIANT (co, make_variant (s->i)),
             GVariant *, gcogen_iter_next_variant (&iter, &value, &error),
             (int) g_variant_get_size (value) == i && !g_variant_is_floating (value))
DEFINE_TEST (floating_object, G_TYPE_OBJECT,
             gcogen_yield_object (co, make_floating (s->i)), GCOGEN_YIELD_OBJECT (co, make_floating (s->i)),
             gpointer, gcogen_iter_next_object (&iter, &value, &error),
             !g_object_is_floating (value) && G_OBJECT (value)->ref_count == 1)
DEFINE_TEST (take_variant, G_TYPE_VARIANT,
             gcogen_yield_take_variant (co, g_variant_ref_sink (make_variant (s->i))),
             GCOGEN_YIELD_TAKE_VARIANT (co, g_variant_ref_sink (make_variant (s->i))),
             GVariant *, gcogen_iter_next_variant (&iter, &value, &error), (int) g_variant_get_size (value) == i)
DEFINE_TEST (boxed, G_TYPE_BYTES,
             gcogen_yield_boxed (co, G_TYPE_BYTES, lend_bytes (s)),
             GCOGEN_YIELD_BOXED (co, G_TYPE_BYTES, lend_bytes (s)),
             gpointer, gcogen_iter_next_boxed (&iter, G_TYPE_BYTES, &value, &error),
             (int) g_bytes_get_size (value) == i)
DEFINE_TEST (take_boxed, G_TYPE_BYTES,
             gcogen_yield_take_boxed (co, G_TYPE_BYTES, make_bytes (s->i)),
             GCOGEN_YIELD_TAKE_BOXED (co, G_TYPE_BYTES, make_bytes (s->i)),
             gpointer, gcogen_iter_next_boxed (&iter, G_TYPE_BYTES, &value, &error),
             (int) g_bytes_get_size (value) == i)
DEFINE_TEST (struct, word_get_type (),
             gcogen_yield_boxed (co, word_get_type (), lend_word (s)),
             GCOGEN_YIELD_TAKE_BOXED (co, word_get_type (), g_boxed_copy (word_get_type (), lend_word (s))),
             gpointer, gcogen_iter_next_boxed (&iter, word_get_type (), &value, &error),
             (int) ((Word *) value)->number == i)
/* clang-format on */

static void
test_another_enum_is_refused (void)
{
  g_auto (GcogenIter) iter = GCOGEN_ITER_INIT;
  g_autoptr (GError) error = NULL;
  int value;

  gcogen_iter_start (&iter, G_TYPE_SOCKET_TYPE, NULL, GCOGEN_FIBER (enum_fiber, NULL, NULL));
  g_assert_false (gcogen_iter_next_enum (&iter, G_TYPE_SOCKET_TYPE, &value, &error));
  g_assert_error (error, G_IO_ERROR, G_IO_ERROR_INVALID_ARGUMENT);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  play_add_test ("/types/uint", check_uint);
  play_add_test ("/types/uint64", check_uint64);
  play_add_test ("/types/boolean", check_boolean);
  play_add_test ("/types/enum", check_enum);
  play_add_test ("/types/flags", check_flags);
  play_add_test ("/types/floating-variant", check_variant);
  play_add_test ("/types/floating-object", check_floating_object);
  play_add_test ("/types/given-variant", check_take_variant);
  play_add_test ("/types/lent-boxed", check_boxed);
  play_add_test ("/types/given-boxed", check_take_boxed);
  play_add_test ("/types/boxed-struct", check_struct);
  g_test_add_func ("/types/another-enum-is-refused", test_another_enum_is_refused);
  return g_test_run ();
}
