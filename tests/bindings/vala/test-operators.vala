/* SPDX-License-Identifier: LGPL-2.1-or-later */

extern bool fixture_is_on_main_stack ();

Gcogen.Generator<T> relay<T> (Gcogen.Generator<T> source) {
  return Gcogen.generate<T> ((producer) => {
    foreach (var element in source)
      if (!producer.yield (element))
        return;
  });
}

Gcogen.Generator<int> make_pipeline () {
  var tokens = Gcogen.generate_in_thread<Token> ((producer) => {
    assert (!fixture_is_on_main_stack ());
    for (var i = 0; i < 5000 && producer.yield (new Token (i)); i++);
  });

  return relay<int> (tokens.map<int> ((token) => fixture_is_on_main_stack () ? token.number : -1));
}

async void interleave () throws Error {
  Gcogen.Generator<int> one = make_pipeline (), other = make_pipeline ();
  int a, b = 0;
  var n = 0;

  while ((yield one.next_async (null, out a)) && (yield other.next_async (null, out b)))
    assert (a == n && b == n++);
  assert (n == 5000);
}

async void end_each_way () throws Error {
  var words = yield count (3).map<string> ((n) => @"#$n").collect_async ();
  string first;

  assert (words.size == 3 && words[2] == "#2");
  assert ((yield Gcogen.from_strv ({ "a", "b" }).first_async (null, out first)) && first == "a");
  assert ((yield count (9).count_async ()) == 9);

  assert (Gcogen.from_strv ({ "c", "d" }).first (out first) && first == "c");
  assert (!Gcogen.from_strv ({}).first (out first) && first == null);
  assert (count (5).fold<int> (100, (total, n) => total + n) == 110);
  string digits = count (3).fold<string> ("#", (total, n) => @"$total$n");
  assert (digits == "#012");
  double? half = yield count (4).fold_async<double?> (0.5, (total, n) => total + n);
  assert (half == 6.5);
  Value? any = yield count (2).fold_async<Value?> (7, (total, n) => total.get_int () + n);
  assert (any.get_int () == 8);
  try {
    yield count (3).fold_async<Token> (new Token (0), (total, n) => {
      throw new FileError.NOSPC ("Full");
    });
    assert_not_reached ();
  } catch (FileError.NOSPC expected) {
  }
}

void add_operator_tests () {
  add_test ("/operators/chain", () => {
    assert (join (count (100).map<Token> ((n) => new Token (n)).filter ((t) => t.number % 3 != 0)
                  .skip (1).take (3).map<int> ((t) => t.number)) == "2 4 5");
    assert (join (count (9).take_while ((n) => n < 4).flat_map<int> ((n) => count (n)))
            == "0 0 1 0 1 2");
    assert (join (count (5).chunk (2).map<int> ((chunk) => chunk[chunk.size - 1])) == "1 3 4");
    assert (join (count (2).concat ({ count (1) })) == "0 1 0");
    assert (join (count (9).zip<string, int> (Gcogen.from_strv ({ "a", "bcd" }),
                                              (n, word) => 10 * n + word.length)) == "1 13");
    assert (join (count (4).parallel_map<double?> ((n) => n / 2.0).map<int> ((x) => (int) (x * 10)))
            == "0 5 10 15");
    assert (join (count (3).switch_to_latest<int> ((n) => count (n))).has_suffix ("0 1"));
  });

  add_test ("/operators/error-follows-elements", () => {
    var n_seen = 0;
    var tokens = count (9).map<Token> ((n) => {
      if (n == 3)
        throw new FileError.NOSPC ("Full");
      return new Token (n);
    });

    try {
      foreach (var token in tokens)
        assert (token.number == n_seen++);
      assert_not_reached ();
    } catch (FileError.NOSPC expected) {
      assert (n_seen == 3);
    }
  });

  add_test ("/operators/lines-and-walk", () => {
    var folder = File.new_for_path (DirUtils.make_tmp ("XXXXXX"));
    var file = folder.get_child ("text");

    file.replace_contents ("one\r\nthree".data, null, false, NONE, null);
    assert (join (Gcogen.read_lines (file).map<int> ((line) => line.length)) == "3 5");
    assert (join (Gcogen.read_byte_lines (file).map<int> ((line) => line.data.length)) == "4 5");
    assert (join (Gcogen.read_blocks (file).map<int> ((bytes) => bytes.length)) == "10");
    assert (join (Gcogen.read_lines (Gcogen.read_blocks (file, 2)).map<int> ((line) => line.length))
            == "3 5");
    foreach (var entry in Gcogen.walk_tree (folder))
      entry.dup_file ().delete ();
    folder.delete ();
  });

  add_test ("/operators/a-pull-can-give-up", () => {
    int64? tick;
    string word;

    assert (Gcogen.interval (TimeSpan.HOUR).next_timeout (1, out tick) == Gcogen.Status.PENDING);
    var words = Gcogen.from_strv ({ "one" });
    assert (words.next_timeout (TimeSpan.HOUR, out word) == Gcogen.Status.READY && word == "one");
  });

  add_test ("/operators/push-handle", () => {
    var handle = new Gcogen.PushHandle<int> ();
    var next = 0;

    handle.set_demand_func ((asked, n_wanted) => {
      try {
        asked.push (next++);
      } catch (Error failure) {
        asked.fail (failure);
      }
    });
    assert (join (handle.create_generator ().take (3)) == "0 1 2");
  });

  add_test ("/operators/endings", () => {
    end_each_way.end (wait_for ((done) => end_each_way.begin (done)));
  });
  add_test ("/operators/callbacks-run-on-the-main-stack", () => {
    interleave.end (wait_for ((done) => interleave.begin (done)));
  });
}
