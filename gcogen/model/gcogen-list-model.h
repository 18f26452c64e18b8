/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gcogen/generator/gcogen-generator.h>

G_BEGIN_DECLS

#define GCOGEN_TYPE_LIST_MODEL (gcogen_list_model_get_type ())

/**
 * GcogenListModel:
 *
 * A #GListModel that a generator fills.
 */
GCOGEN_API
G_DECLARE_FINAL_TYPE (GcogenListModel, gcogen_list_model, GCOGEN, LIST_MODEL, GObject)

GCOGEN_API
GcogenListModel *gcogen_list_model_new (GcogenGenerator *generator);

GCOGEN_API
GcogenListModel *gcogen_list_model_new_paged (GcogenGenerator *generator, guint page_size);

GCOGEN_API
GcogenGenerator *gcogen_list_model_get_generator (GcogenListModel *self);

GCOGEN_API
void gcogen_list_model_set_generator (GcogenListModel *self, GcogenGenerator *generator);

GCOGEN_API
gboolean gcogen_list_model_get_loading (GcogenListModel *self);

GCOGEN_API
gboolean gcogen_list_model_get_done (GcogenListModel *self);

GCOGEN_API
const GError *gcogen_list_model_get_error (GcogenListModel *self);

GCOGEN_API
guint gcogen_list_model_get_page_size (GcogenListModel *self);

GCOGEN_API
void gcogen_list_model_set_page_size (GcogenListModel *self, guint page_size);

GCOGEN_API
void gcogen_list_model_load_more (GcogenListModel *self);

GCOGEN_API
int gcogen_list_model_get_io_priority (GcogenListModel *self);

GCOGEN_API
void gcogen_list_model_set_io_priority (GcogenListModel *self, int io_priority);

G_END_DECLS
