/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <glib.h>
#include <string.h>

/* Looks at 64 bytes at once, and gives a bit for each, the first byte's lowest. On short lines this
 * is several times as fast as a call to memchr() for each. */
#define GCOGEN_SCAN_WIDTH 64

#ifdef __SSE2__

#include <emmintrin.h>

static inline __m128i
gcogen_scan_load (const char *bytes, gsize part)
{
  return _mm_loadu_si128 ((const __m128i *) bytes + part);
}

static inline guint64
gcogen_scan_for (const char *bytes, char one, char other)
{
  guint64 bits = 0;

#pragma GCC unroll 4
  for (gsize part = 0; part < 4; part++)
    {
      __m128i vector = gcogen_scan_load (bytes, part);
      __m128i equal = _mm_or_si128 (_mm_cmpeq_epi8 (vector, _mm_set1_epi8 (one)),
                                    _mm_cmpeq_epi8 (vector, _mm_set1_epi8 (other)));

      bits |= (guint64) (guint) _mm_movemask_epi8 (equal) << (16 * part);
    }
  return bits;
}

#elif defined(__aarch64__) && defined(__ARM_NEON) && G_BYTE_ORDER == G_LITTLE_ENDIAN

#include <arm_neon.h>

/* NEON has no instruction that gathers a bit from each byte. So each byte keeps the bit that it has in
 * its group of eight, and three rounds of adding neighbours make one byte of each group. */
static inline guint64
gcogen_scan_for (const char *bytes, char one, char other)
{
  uint8x16_t weights = vreinterpretq_u8_u64 (vdupq_n_u64 (0x8040201008040201));
  uint8x16_t bits[4];
  uint8x16_t sums;

#pragma GCC unroll 4
  for (gsize part = 0; part < 4; part++)
    {
      uint8x16_t vector = vld1q_u8 ((const guint8 *) bytes + 16 * part);

      bits[part] = vandq_u8 (weights, vorrq_u8 (vceqq_u8 (vector, vdupq_n_u8 (one)),
                                                vceqq_u8 (vector, vdupq_n_u8 (other))));
    }
  sums = vpaddq_u8 (vpaddq_u8 (bits[0], bits[1]), vpaddq_u8 (bits[2], bits[3]));
  return vgetq_lane_u64 (vreinterpretq_u64_u8 (vpaddq_u8 (sums, sums)), 0);
}

#else

#define GCOGEN_EACH_BYTE(byte) (G_GUINT64_CONSTANT (0x0101010101010101) * (guint8) (byte))

static inline guint64
gcogen_scan_load (const char *bytes, gsize part)
{
  guint64 word;

  memcpy (&word, bytes + 8 * part, 8);
  return GUINT64_FROM_LE (word);
}

/* Sets the top bit of each byte that is zero, and no other. */
static inline guint64
gcogen_scan_zeros (guint64 word)
{
  return ~(((word & GCOGEN_EACH_BYTE (0x7f)) + GCOGEN_EACH_BYTE (0x7f)) | word)
         & GCOGEN_EACH_BYTE (0x80);
}

static inline guint64
gcogen_scan_for (const char *bytes, char one, char other)
{
  guint64 bits = 0;

  for (gsize part = 0; part < 8; part++)
    {
      guint64 word = gcogen_scan_load (bytes, part);
      guint64 equal = gcogen_scan_zeros (word ^ GCOGEN_EACH_BYTE (one))
                      | gcogen_scan_zeros (word ^ GCOGEN_EACH_BYTE (other));

      /* The product gathers the eight bits in its top byte. */
      bits |= (((equal >> 7) * G_GUINT64_CONSTANT (0x0102040810204080)) >> 56) << (8 * part);
    }
  return bits;
}

#endif
