/* SPDX-License-Identifier: LGPL-2.1-or-later */

enum Colour { RED, GREEN }

/* Sends one element through a producer and a buffer. */
T pass<T> (T element) throws Error {
  var generator = Gcogen.generate<T> ((producer) => { producer.yield (element); },
                                      Gcogen.Buffer.new ("ring", 4));

  assert (generator.get_element_type () == typeof (T));
  foreach (var passed in generator)
    return passed;
  assert_not_reached ();
}

async void pull_each_way () throws Error {
  var numbers = count (10, Gcogen.Buffer.new ("ring", 4));
  int number;
  int[] seen = {};

  assert (yield numbers.next_async (null, out number));
  assert (number == 0);

  var batch = yield numbers.next_batch_async (3);
  foreach (var element in batch)
    seen += element;
  assert (seen[0] == 1 && seen.length <= 3);

  yield numbers.foreach_async ((element) => {
    seen += element;
    return element < 7;
  });
  assert (seen.length == 7 && seen[6] == 7);

  while (yield numbers.next_async (null, out number))
    seen += number;
  assert (seen.length == 9 && seen[8] == 9);
  assert ((yield numbers.next_batch_async ()) == null);
}

async void keep_strings () throws Error {
  var words = Gcogen.from_strv ({ "one", "two" });
  string first, second, third;

  yield words.next_async (null, out first);
  yield words.next_async (null, out second);
  assert (!(yield words.next_async (null, out third)));
  words = null;
  assert (first == "one" && second == "two" && third == null);
}

async void cancel_and_close () throws Error {
  var has_cleaned_up = false;
  var cancellable = new Cancellable ();
  var numbers = Gcogen.generate<int> ((producer) => {
    try {
      producer.yield (7);
      cancellable.cancel ();
      producer.sleep (TimeSpan.DAY);
    } finally {
      has_cleaned_up = producer.cancellable.is_cancelled ();
    }
  });
  int number;

  yield numbers.next_async (cancellable, out number);
  try {
    yield numbers.next_async (cancellable, out number);
    assert_not_reached ();
  } catch (IOError.CANCELLED expected) {
    assert (!has_cleaned_up);
  }
  yield numbers.close_async ();
  assert (has_cleaned_up);
}

void add_consume_tests () {
  add_test ("/consume/elements-keep-their-types", () => {
    assert (pass<int> (-5) == -5 && pass<int> (0) == 0);
    assert (pass<uint> (uint.MAX) == uint.MAX);
    assert (pass<bool> (true) && pass<char> ('x') == 'x');
    assert (pass<long> (-7) == -7);
    assert (pass<Colour> (GREEN) == GREEN);
    assert (pass<int64?> (int64.MIN) == int64.MIN);
    assert (pass<double?> (0.25) == 0.25 && pass<float?> (0.5f) == 0.5f);
    assert (pass<string> ("été") == "été" && pass<string?> (null) == null);
    assert (pass<Bytes> (new Bytes ({ 1, 2 }))[1] == 2);
    assert (pass<Variant> (new Variant.int32 (3)).get_int32 () == 3);
    assert (pass<Token> (new Token (4)).number == 4);
    assert (pass<Value?> ("text").get_string () == "text");
  });

  add_test ("/consume/sources-are-typed", () => {
    int64 sum = 0;

    foreach (int64 number in Gcogen.range (1, 5))
      sum += number;
    assert (sum == 10);
  });

  add_test ("/consume/break-loses-nothing", () => {
    var numbers = count (5, Gcogen.Buffer.new ("ring", 16));
    int number;

    foreach (var element in numbers)
      if (element == 1)
        break;
    assert (numbers.next (out number) && number == 2);
    assert (join (numbers) == "3 4");
  });

  add_test ("/consume/error-follows-elements", () => {
    var sum = 0;
    var numbers = Gcogen.generate<int> ((producer) => {
      producer.yield_from (count (4));
      throw new FileError.NOSPC ("Full");
    }, Gcogen.Buffer.new ("array", 0));

    try {
      foreach (var number in numbers)
        sum += number;
      assert_not_reached ();
    } catch (FileError.NOSPC failure) {
      assert (sum == 6 && failure.message == "Full");
    }
  });

  add_test ("/consume/null-is-no-number", () => {
    try {
      pass<double?> (null);
      assert_not_reached ();
    } catch (IOError.INVALID_ARGUMENT expected) {
    }
  });

  add_test ("/consume/cast-is-checked", () => {
    Gcogen.Generator unknown = count (3);

    try {
      unknown.cast<string> ();
      assert_not_reached ();
    } catch (IOError.INVALID_ARGUMENT expected) {
    }
    assert (join (unknown.cast<int> ()) == "0 1 2");
  });

  add_test ("/consume/async", () => {
    pull_each_way.end (wait_for ((done) => pull_each_way.begin (done)));
  });
  add_test ("/consume/elements-outlive-the-pull", () => {
    keep_strings.end (wait_for ((done) => keep_strings.begin (done)));
  });
  add_test ("/consume/cancel-and-close", () => {
    cancel_and_close.end (wait_for ((done) => cancel_and_close.begin (done)));
  });
}
