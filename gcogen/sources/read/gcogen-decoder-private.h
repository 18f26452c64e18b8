/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <glib.h>

/* Converts a text to UTF-8, as its bytes are read. */
typedef struct _GcogenDecoder GcogenDecoder;

/* If it @replaces, what is not valid becomes U+FFFD. It fails if the encoding is unknown. */
GcogenDecoder *gcogen_decoder_new (const char *encoding, gboolean replaces, GError **error);
void gcogen_decoder_free (GcogenDecoder *self);

/* Returns where to read @size bytes to. */
gpointer gcogen_decoder_get_room (GcogenDecoder *self, gsize size);

/* Takes the bytes that were read there, and appends to @text what it can. Returns FALSE if the input
 * is not valid from there on. */
gboolean gcogen_decoder_decode (GcogenDecoder *self, gsize n_read, GString *text);

/* Appends what was held back, and starts afresh. Returns FALSE if the last character is not whole. */
gboolean gcogen_decoder_finish (GcogenDecoder *self, GString *text);
