/* SPDX-License-Identifier: LGPL-2.1-or-later */

void run_until_done (Gcogen.ListModel model) {
  while (!model.done)
    MainContext.default ().iteration (true);
}

Gcogen.Generator<string> split_words (string text) {
  return Gcogen.from_strv (text.split (" "));
}

string join_rows (Gcogen.ListModel model) {
  string[] rows = {};

  run_until_done (model);
  for (var i = 0; i < model.n_items; i++)
    rows += ((Gcogen.Item) model.get_item (i)).get_element<string> ();
  return string.joinv (" ", rows);
}

void add_model_tests () {
  add_test ("/model/keys-and-order", () => {
    var token = new Token (1);
    var model = new Gcogen.ListModel (split_words ("c1 a2 b3 c4 a- d0")) { descending = true };
    var n_signals = 0;

    model.set_key_func<string, string> ((word) => word.substring (0, token.number));
    model.set_remove_func<string> ((word) => word[1] == '-');
    model.set_sort_key_func<string, int> ((word) => word[1]);
    assert (join_rows (model) == "c4 b3 d0");

    model.items_changed.connect (() => n_signals++);
    model.replace (split_words ("b3 c4"));
    assert (join_rows (model) == "c4 b3" && n_signals == 1);
  });

  add_test ("/model/objects", () => {
    var model = new Gcogen.ListModel (count (100).map<Token> ((n) => new Token (n * 37 % 100)));

    model.max_items = 3;
    model.set_key_func<Token, int> ((token) => token.number);
    model.set_equal_func<Token> ((a, b) => a.number == b.number);
    model.set_compare_func<Token> ((a, b) => a.number - b.number);
    run_until_done (model);
    var second = (Token) model.get_item (1);
    assert (model.n_items == 3 && second.number == 1);

    model.replace (count (100).map<Token> ((n) => new Token (n + 1)));
    run_until_done (model);
    assert (model.get_item (0) == second);
  });

  add_test ("/model/search-goes-on-after-an-error", () => {
    var queries = new Gcogen.PushHandle<string> ();
    var model = new Gcogen.ListModel (null);

    model.search<string> (queries.create_generator (), (query) => {
      var pattern = new Regex (query);

      return split_words ("one two three").filter ((word) => pattern.match (word));
    });
    queries.push ("(");
    run_until_done (model);
    assert (model.error.domain == Quark.from_string ("g-regex-error-quark"));

    queries.push ("^t");
    while (model.error != null)
      MainContext.default ().iteration (true);
    assert (join_rows (model) == "two three");
  });

  add_test ("/model/stop", () => {
    var model = new Gcogen.ListModel (count (int.MAX));

    while (model.n_items == 0)
      MainContext.default ().iteration (true);
    model.stop ();
    assert (model.done && !model.loading && model.error == null);
  });

  add_test ("/model/a-lambda-of-the-wrong-type-fails-the-load", () => {
    var model = new Gcogen.ListModel (count (3));

    model.set_sort_key_func<string, string> ((word) => word);
    run_until_done (model);
    assert (model.error is IOError.INVALID_ARGUMENT && model.n_items == 0);
  });
}
