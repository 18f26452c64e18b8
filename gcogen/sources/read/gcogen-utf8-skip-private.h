/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The body of a GcogenUtf8SkipFunc, which gcogen-utf8.c includes once for each instruction set. It
 * needs the type Vector; LOOK_UP (table, indices) in a table of 16 bytes; and IS_ZERO (vector).
 *
 * The method is that of Keiser and Lemire, "Validating UTF-8 in less than one instruction per byte". */

for (; end - text >= STEP; text += STEP)
  {
    Vector not_plain = { 0 };
    Vector faults = { 0 };

#pragma GCC unroll 4
    for (const char *part = text; part < text + STEP; part += sizeof (Vector))
      not_plain |= LOAD (part) | (LOAD (part) - 1);
    if (IS_ZERO (not_plain & 0x80) && (guint8) text[-1] < 0x80)
      continue;

#pragma GCC unroll 4
    for (const char *part = text; part < text + STEP; part += sizeof (Vector))
      {
        Vector first = LOAD (part - 1);
        Vector second = LOAD (part);
        Vector pair = LOOK_UP (by_high_half_of_first, first >> 4)
                      & LOOK_UP (by_low_half_of_first, first & 0xf)
                      & LOOK_UP (by_high_half_of_second, second >> 4);
        Vector is_third_or_fourth =
          (Vector) ((LOAD (part - 2) >= 0xe0) | (LOAD (part - 3) >= 0xf0));

        faults |= (pair ^ (is_third_or_fourth & TWO_TRAILS)) | (Vector) (second == 0);
      }
    if (!IS_ZERO (faults))
      break;
  }
return text;
