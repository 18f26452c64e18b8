/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include <gcogen/sources/read/gcogen-utf8-private.h>
#include <string.h>

#if defined(__SSE2__)
#include <immintrin.h>
#define HAVE_VECTORS
#elif defined(__aarch64__) && defined(__ARM_NEON)
#include <arm_neon.h>
#define HAVE_VECTORS
#endif

#define STEP 64
#define LONG_STEP 512 /* where one character is not ASCII, more are likely to follow */
#define MAX_CHARACTER_SIZE 4

#ifdef HAVE_VECTORS

/* What can be wrong with two neighbouring bytes. A lead begins a character of several bytes, and a
 * trail continues it. A pair has a fault if all three tables give it. */
enum
{
  LEAD_ALONE = 1 << 0,  /* a lead, and no trail */
  TRAIL_ALONE = 1 << 1, /* ASCII, and a trail */
  OVERLONG_2 = 1 << 2,  /* C0 or C1, and a trail */
  OVERLONG_3 = 1 << 3,  /* E0, and 80 to 9F */
  SURROGATE = 1 << 4,   /* ED, and A0 to BF */
  BAD_4_LOW = 1 << 5,   /* F0 or F5 to FF, and 80 to 8F */
  BAD_4_HIGH = 1 << 6,  /* F4 to FF, and 90 to BF */
  TWO_TRAILS = 1 << 7,  /* is due just where the second is a character's third or fourth byte */

  OF_ANY_FIRST = LEAD_ALONE | TRAIL_ALONE | TWO_TRAILS,
  OF_ANY_TRAIL = TRAIL_ALONE | OVERLONG_2 | TWO_TRAILS,
};

static const guint8 by_high_half_of_first[16] = {
  [0x0 ... 0x7] = TRAIL_ALONE,
  [0x8 ... 0xb] = TWO_TRAILS,
  [0xc] = LEAD_ALONE | OVERLONG_2,
  [0xd] = LEAD_ALONE,
  [0xe] = LEAD_ALONE | OVERLONG_3 | SURROGATE,
  [0xf] = LEAD_ALONE | BAD_4_LOW | BAD_4_HIGH,
};

static const guint8 by_low_half_of_first[16] = {
  [0x0] = OF_ANY_FIRST | OVERLONG_2 | OVERLONG_3 | BAD_4_LOW,
  [0x1] = OF_ANY_FIRST | OVERLONG_2,
  [0x2 ... 0x3] = OF_ANY_FIRST,
  [0x4] = OF_ANY_FIRST | BAD_4_HIGH,
  [0x5 ... 0xc] = OF_ANY_FIRST | BAD_4_LOW | BAD_4_HIGH,
  [0xd] = OF_ANY_FIRST | BAD_4_LOW | BAD_4_HIGH | SURROGATE,
  [0xe ... 0xf] = OF_ANY_FIRST | BAD_4_LOW | BAD_4_HIGH,
};

static const guint8 by_high_half_of_second[16] = {
  [0x0 ... 0x7] = LEAD_ALONE,
  [0x8] = OF_ANY_TRAIL | OVERLONG_3 | BAD_4_LOW,
  [0x9] = OF_ANY_TRAIL | OVERLONG_3 | BAD_4_HIGH,
  [0xa ... 0xb] = OF_ANY_TRAIL | SURROGATE | BAD_4_HIGH,
  [0xc ... 0xf] = LEAD_ALONE,
};

#define DECLARE_VECTOR(size)                                                                       \
  typedef guint8 Vector __attribute__ ((vector_size (size), aligned (1), may_alias))
#define LOAD(bytes) (*(const Vector *) (bytes))

#endif

#if defined(__SSE2__)

__attribute__ ((target ("avx2"))) static const char *
skip_with_avx2 (const char *text, const char *end)
{
  DECLARE_VECTOR (32);
#define LOOK_UP(table, indices)                                                                    \
  (Vector) _mm256_shuffle_epi8 (                                                                   \
    _mm256_broadcastsi128_si256 (_mm_loadu_si128 ((const __m128i *) (table))),                     \
    (__m256i) (indices))
#define REDUCE(vector, amount)                                                                     \
  (Vector) _mm256_subs_epu8 ((__m256i) (vector), _mm256_set1_epi8 (amount))
#define IS_ZERO(vector) _mm256_testz_si256 ((__m256i) (vector), (__m256i) (vector))
#include <gcogen/sources/read/gcogen-utf8-skip-private.h>
#undef LOOK_UP
#undef REDUCE
#undef IS_ZERO
}

__attribute__ ((target ("ssse3"))) static const char *
skip_with_ssse3 (const char *text, const char *end)
{
  DECLARE_VECTOR (16);
#define LOOK_UP(table, indices)                                                                    \
  (Vector) _mm_shuffle_epi8 ((__m128i) LOAD (table), (__m128i) (indices))
#define REDUCE(vector, amount) (Vector) _mm_subs_epu8 ((__m128i) (vector), _mm_set1_epi8 (amount))
#define IS_ZERO(vector) (_mm_movemask_epi8 ((__m128i) ((vector) == 0)) == 0xffff)
#include <gcogen/sources/read/gcogen-utf8-skip-private.h>
}

#elif defined(HAVE_VECTORS)

static const char *
skip_with_neon (const char *text, const char *end)
{
  DECLARE_VECTOR (16);
#define LOOK_UP(table, indices) (Vector) vqtbl1q_u8 (vld1q_u8 (table), (uint8x16_t) (indices))
#define REDUCE(vector, amount) (Vector) vqsubq_u8 ((uint8x16_t) (vector), vdupq_n_u8 (amount))
#define IS_ZERO(vector) (vmaxvq_u32 ((uint32x4_t) (vector)) == 0)
#include <gcogen/sources/read/gcogen-utf8-skip-private.h>
}

#endif

const GcogenUtf8SkipFunc *
gcogen_utf8_list_skip_funcs (void)
{
#if defined(__SSE2__)
  static const GcogenUtf8SkipFunc funcs[] = { skip_with_avx2, skip_with_ssse3, NULL };

  return funcs + (__builtin_cpu_supports ("avx2") ? 0 : __builtin_cpu_supports ("ssse3") ? 1 : 2);
#elif defined(HAVE_VECTORS)
  static const GcogenUtf8SkipFunc funcs[] = { skip_with_neon, NULL };

  return funcs;
#else
  static const GcogenUtf8SkipFunc funcs[] = { NULL };

  return funcs;
#endif
}

static gboolean
is_trail (char byte)
{
  return (byte & 0xc0) == 0x80;
}

const char *
gcogen_utf8_find_invalid_with (GcogenUtf8SkipFunc skip, const char *text, const char *end)
{
  const char *start = text;

  /* GLib checks enough for the vectors to look back at, and whatever they leave. */
  if (skip != NULL && end - text >= (gssize) 2 * STEP)
    {
      g_utf8_validate_len (start, (gsize) 2 * MAX_CHARACTER_SIZE, &text);
      if (text - start < MAX_CHARACTER_SIZE)
        return text;

      text = skip (text, end) - 1;
      while (is_trail (*text))
        text--;
    }
  g_utf8_validate_len (text, end - text, &text);
  return text;
}

const char *
gcogen_utf8_find_invalid (const char *text, const char *end)
{
  return gcogen_utf8_find_invalid_with (gcogen_utf8_list_skip_funcs ()[0], text, end);
}

/* Counts the bytes at @text that some character begins with, and tells whether they are all of it. */
static inline gsize
measure_character (const char *text, const char *end, gboolean *is_whole)
{
  guint8 lead = *text;
  gsize size = lead < 0x80 ? 1 : lead < 0xe0 ? 2 : lead < 0xf0 ? 3 : 4;
  guint8 least = lead == 0xe0 ? 0xa0 : lead == 0xf0 ? 0x90 : 0x80;
  guint8 most = lead == 0xed ? 0x9f : lead == 0xf4 ? 0x8f : 0xbf;
  gsize n = 1;

  *is_whole = FALSE;
  if (lead == 0 || (lead >= 0x80 && lead < 0xc2) || lead > 0xf4)
    return 0;

  while (n < size && text + n < end
         && (n == 1 ? (guint8) text[1] >= least && (guint8) text[1] <= most : is_trail (text[n])))
    n++;
  *is_whole = n == size;
  return n;
}

char *
gcogen_utf8_replace_invalid (char *to, const char *text, const char *end)
{
  while (text < end)
    {
      gboolean is_whole;
      gsize size = measure_character (text, end, &is_whole);
      const char *from = is_whole ? text : GCOGEN_REPLACEMENT_CHARACTER;

      text += MAX (size, 1);
      for (size = is_whole ? size : strlen (GCOGEN_REPLACEMENT_CHARACTER); size > 0; size--)
        *to++ = *from++;
    }
  return to;
}

gsize
gcogen_utf8_count_unfinished (const char *text, gsize length)
{
  const char *end = text + length;
  gboolean is_whole;

  for (gsize n = 1; n < MAX_CHARACTER_SIZE && n <= length; n++)
    if (measure_character (end - n, end, &is_whole) == n && !is_whole)
      return n;
  return 0;
}
