/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The calls that load over the rows of a GcogenListModel, and stop a load. */

#include "config.h"

#include <gcogen/base/gcogen-hop.h>
#include <gcogen/model/gcogen-search-private.h>

typedef struct
{
  GcogenListModel *self;
  GcogenGenerator *generator;
  GcogenElementFunc func;
  gpointer data;
  GDestroyNotify destroy;
} Call;

static void
replace (gpointer data)
{
  const Call *call = data;
  g_autoptr (GcogenListModel) self = g_object_ref (call->self);

  gcogen_load_replace (self, call->generator, NULL);
}

/**
 * gcogen_list_model_replace:
 * @self: a model
 * @generator: (nullable): the new elements; %NULL is a generator that has none
 *
 * Closes the generator that was loading, clears the error, and loads new rows over the old, so that
 * the list is never blank in between. From a handler of the model's signals, that begins once all the
 * handlers have returned. Giving the generator that the model has already does nothing.
 *
 * With keys, a row that comes again keeps its place, and causes no signal unless its element or its
 * order differs. The other old rows go when @generator is over; with a #GcogenListModel:page-size,
 * once it has given as many elements as there were rows. Without keys, the old rows go in the signal
 * that brings the first new ones, or when @generator ends.
 *
 * If @generator fails before its first element, the old rows stay, beside the error.
 *
 * Since: 1.1
 */
void
gcogen_list_model_replace (GcogenListModel *self, GcogenGenerator *generator)
{
  g_return_if_fail (GCOGEN_IS_LIST_MODEL (self));
  g_return_if_fail (generator == NULL || GCOGEN_IS_GENERATOR (generator));

  gcogen_hop (replace, &(Call) { self, generator });
}

static void
start_search (gpointer data)
{
  const Call *call = data;

  gcogen_search_start (call->self, call->generator, call->func, call->data, call->destroy);
}

/**
 * gcogen_list_model_search:
 * @self: a model
 * @queries: gives what to search for, such as gcogen_from_property() of an entry's text
 * @func: (scope notified) (closure user_data) (destroy destroy): replies with the generator of a
 *   query's results, or with %NULL if it has none
 * @user_data: its data
 * @destroy: (nullable): frees @user_data
 *
 * Searches as the user types: the results of each query replace the rows, as with
 * gcogen_list_model_replace(). Of several queries that are ready at once, only the last is asked.
 * @func runs on the model's thread.
 *
 * #GcogenListModel:loading, #GcogenListModel:done and #GcogenListModel:error are those of the latest
 * query. If @func or its generator fails, the error is set, and the next query clears it and goes on.
 * An error of @queries is set once the last results are in.
 *
 * The model closes @queries when it is dropped, or is given other queries, or on
 * gcogen_list_model_set_generator().
 *
 * Since: 1.1
 */
void
gcogen_list_model_search (GcogenListModel *self, GcogenGenerator *queries, GcogenElementFunc func,
                          gpointer user_data, GDestroyNotify destroy)
{
  g_return_if_fail (GCOGEN_IS_LIST_MODEL (self));
  g_return_if_fail (GCOGEN_IS_GENERATOR (queries) && func != NULL);

  gcogen_hop (start_search, &(Call) { self, queries, func, user_data, destroy });
}

static void
stop (gpointer data)
{
  g_autoptr (GcogenListModel) self = g_object_ref (data);

  gcogen_load_stop (self);
}

/**
 * gcogen_list_model_stop:
 * @self: a model
 *
 * Closes the generator that is loading and leaves the rows as they are, as a "Stop" button would. The
 * model is then done, with no error. From a handler of the model's signals, that happens after the
 * batch that is being announced. A gcogen_list_model_search() goes on with its next query.
 *
 * Since: 1.1
 */
void
gcogen_list_model_stop (GcogenListModel *self)
{
  g_return_if_fail (GCOGEN_IS_LIST_MODEL (self));

  gcogen_hop (stop, self);
}
