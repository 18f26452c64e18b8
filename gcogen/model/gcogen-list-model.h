/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gcogen/generator/gcogen-generator.h>
#include <gcogen/operators/gcogen-reply.h>

G_BEGIN_DECLS

#define GCOGEN_TYPE_LIST_MODEL (gcogen_list_model_get_type ())

/**
 * GcogenListModel:
 *
 * A #GListModel that a generator fills.
 */
GCOGEN_API
G_DECLARE_FINAL_TYPE (GcogenListModel, gcogen_list_model, GCOGEN, LIST_MODEL, GObject)

/**
 * GcogenCompareFunc:
 * @first: an element, borrowed for the call
 * @second: another
 * @user_data: the data that came with the function
 *
 * Orders two elements.
 *
 * Returns: a negative number if @first is less, a positive one if it is greater, and otherwise 0
 *
 * Since: 1.1
 */
typedef int (*GcogenCompareFunc) (const GValue *first, const GValue *second, gpointer user_data);

GCOGEN_API
GcogenListModel *gcogen_list_model_new (GcogenGenerator *generator);

GCOGEN_API
GcogenListModel *gcogen_list_model_new_paged (GcogenGenerator *generator, guint page_size);

GCOGEN_API
GcogenGenerator *gcogen_list_model_get_generator (GcogenListModel *self);

GCOGEN_API
void gcogen_list_model_set_generator (GcogenListModel *self, GcogenGenerator *generator);

GCOGEN_AVAILABLE_IN_1_1
void gcogen_list_model_replace (GcogenListModel *self, GcogenGenerator *generator);

GCOGEN_AVAILABLE_IN_1_1
void gcogen_list_model_search (GcogenListModel *self, GcogenGenerator *queries,
                               GcogenElementFunc func, gpointer user_data, GDestroyNotify destroy);

GCOGEN_AVAILABLE_IN_1_1
void gcogen_list_model_stop (GcogenListModel *self);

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

GCOGEN_AVAILABLE_IN_1_1
guint gcogen_list_model_get_max_items (GcogenListModel *self);

GCOGEN_AVAILABLE_IN_1_1
void gcogen_list_model_set_max_items (GcogenListModel *self, guint max_items);

GCOGEN_AVAILABLE_IN_1_1
gboolean gcogen_list_model_get_descending (GcogenListModel *self);

GCOGEN_AVAILABLE_IN_1_1
void gcogen_list_model_set_descending (GcogenListModel *self, gboolean descending);

GCOGEN_AVAILABLE_IN_1_1
void gcogen_list_model_set_key_func (GcogenListModel *self, GcogenElementFunc func,
                                     gpointer user_data, GDestroyNotify destroy);

GCOGEN_AVAILABLE_IN_1_1
void gcogen_list_model_set_remove_func (GcogenListModel *self, GcogenElementFunc func,
                                        gpointer user_data, GDestroyNotify destroy);

GCOGEN_AVAILABLE_IN_1_1
void gcogen_list_model_set_equal_func (GcogenListModel *self, GcogenPairFunc func,
                                       gpointer user_data, GDestroyNotify destroy);

GCOGEN_AVAILABLE_IN_1_1
void gcogen_list_model_set_sort_key_func (GcogenListModel *self, GcogenElementFunc func,
                                          gpointer user_data, GDestroyNotify destroy);

GCOGEN_AVAILABLE_IN_1_1
void gcogen_list_model_set_compare_func (GcogenListModel *self, GcogenCompareFunc func,
                                         gpointer user_data, GDestroyNotify destroy);

G_END_DECLS
