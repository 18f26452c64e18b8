/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The body of a GcogenUtf8SkipFunc, which gcogen-utf8.c includes once for each instruction set. It
 * needs the type Vector; LOOK_UP (table, indices) in a table of 16 bytes; REDUCE (vector, amount),
 * which stops at zero; and IS_ZERO (vector).
 *
 * The method is that of Keiser and Lemire, "Validating UTF-8 in less than one instruction per byte". */

while (end - text >= STEP)
  {
    const char *stop = text + (end - text >= LONG_STEP ? LONG_STEP : STEP);
    Vector not_plain = { 0 };
    Vector faults = { 0 };

#pragma GCC unroll 4
    for (const char *part = text; part < text + STEP; part += sizeof (Vector))
      not_plain |= LOAD (part) | (LOAD (part) - 1);
    if (IS_ZERO (not_plain & 0x80) && (guint8) text[-1] < 0x80)
      {
        text += STEP;
        continue;
      }

    for (const char *part = text; part < stop; part += sizeof (Vector))
      {
        Vector first = LOAD (part - 1);
        Vector second = LOAD (part);
        Vector pair = LOOK_UP (by_high_half_of_first, first >> 4)
                      & LOOK_UP (by_low_half_of_first, first & 0xf)
                      & LOOK_UP (by_high_half_of_second, second >> 4);
        /* This has the top bit. */
        Vector is_third_or_fourth =
          REDUCE (LOAD (part - 2), 0xe0 - TWO_TRAILS) | REDUCE (LOAD (part - 3), 0xf0 - TWO_TRAILS);

        faults |= (pair ^ (is_third_or_fourth & TWO_TRAILS)) | (Vector) (second == 0);
      }
    if (!IS_ZERO (faults))
      break;
    text = stop;
  }
return text;
