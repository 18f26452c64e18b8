/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Has a GType, but is no GObject. */
class Song {
  public Token token;

  public Song (int number) {
    token = new Token (number);
  }
}

[CCode (has_type_id = false)]
struct Note {
  public int pitch;
}

class Volume : Object {
  public int level { get; set; }
}

Gcogen.Generator<int> fail_after (int n) {
  return Gcogen.generate<int> ((producer) => {
    producer.yield_from (count (n));
    throw new FileError.NOSPC ("Full");
  });
}

string join_until_error (Gcogen.Generator<int> numbers, Quark domain) {
  var text = new StringBuilder ();

  try {
    foreach (var number in numbers)
      text.append_printf ("%d ", number);
  } catch (Error failure) {
    assert (failure.domain == domain);
    return text.str.chomp ();
  }
  assert_not_reached ();
}

/* Answers on the thread-default context. For a negative number, it waits to be cancelled. */
async Token double_later (int n, Cancellable cancellable) throws Error {
  Source source = n < 0 ? (Source) new CancellableSource (cancellable) : new IdleSource ();

  if (n < 0)
    ((CancellableSource) source).set_callback (() => double_later.callback ());
  else
    source.set_callback (double_later.callback);
  source.attach (MainContext.ref_thread_default ());
  yield;
  cancellable.set_error_if_cancelled ();
  if (n == 99)
    throw new FileError.NOSPC ("Full");
  return new Token (2 * n);
}

Gcogen.Generator<int> each_of (owned int[] numbers) {
  return Gcogen.generate<int> ((producer) => {
    for (var i = 0; i < numbers.length && producer.yield (numbers[i]); i++);
  });
}

Gcogen.ProducerFunc<int> awaiting (owned int[] numbers) {
  return (producer) => {
    foreach (var n in numbers) {
      var result = producer.await ((cancellable, done) => double_later.begin (n, cancellable, done));

      if (!producer.yield (double_later.end (result).number))
        return;
    }
  };
}

Gcogen.Generator<int> doubling (Gcogen.Generator<int> numbers,
                                Gcogen.ConcurrentFlags flags = NONE) {
  return numbers
    .concurrent_map<Token> ((n, cancellable, done) => double_later.begin (n, cancellable, done),
                            (result) => double_later.end (result), 3, flags)
    .map<int> ((token) => token.number);
}

async void close_while_awaiting (Gcogen.Generator<int> numbers) throws Error {
  int number;

  assert ((yield numbers.next_async (null, out number)) && number == 2);
  numbers.next_async.begin (null);
  Idle.add (close_while_awaiting.callback, Priority.LOW);
  yield;
  yield numbers.close_async ();
}

async void fold_notes () throws Error {
  Note? first = Note ();

  yield count (1).fold_async<Note?> (first, (total, n) => Note ());
}

void add_type_tests () {
  add_test ("/types/class-that-is-no-object", () => {
    var songs = Gcogen.generate<Song> ((producer) => {
      for (var i = 0; i < 3 && producer.yield (new Song (i)); i++);
    }, Gcogen.Buffer.new ("ring", 2));
    var more = count (2).map<Song> ((n) => new Song (n)).cast<Song> ();
    var all = Gcogen.concat<Song> ({ songs, more }).filter ((song) => song.token.number != 1);

    assert (join (all.chunk (2).map<int> ((chunk) => chunk[0].token.number + chunk.size)) == "2 1");
    assert (count (4).fold<Song> (new Song (0), (song, n) => new Song (song.token.number + n))
            .token.number == 6);
  });

  add_test ("/types/nullable-number", () => {
    var odd = count (4).map<int?> ((n) => n % 2 == 1 ? (int?) n : null);

    assert (join (odd.map<int> ((n) => n ?? -1)) == "-1 1 -1 3");
  });

  add_test ("/types/no-gtype-is-an-error", () => {
    var token = new Token ();
    Gcogen.Generator<Note?>[] all = {
      Gcogen.generate<Note?> ((producer) => { token.number++; }),
      count (1).map<Note?> ((n) => Note ()),
      new Gcogen.PushHandle<Note?> ().create_generator (),
    };

    foreach (var notes in all)
      assert (join_until_error (notes.map<int> ((note) => note.pitch), IOError.quark ()) == "");
    try {
      fold_notes.end (wait_for ((done) => fold_notes.begin (done)));
      assert_not_reached ();
    } catch (IOError.INVALID_ARGUMENT expected) {
    }
  });
}

void add_await_tests () {
  add_test ("/await/in-a-producer", () => {
    assert (join (Gcogen.generate<int> (awaiting ({ 1, 2, 3 }))) == "2 4 6");
    assert (join (Gcogen.generate_in_thread<int> (awaiting ({ 1, 2, 3 }))) == "2 4 6");
    assert (join_until_error (Gcogen.generate<int> (awaiting ({ 1, 99 })), FileError.quark ())
            == "2");
  });

  add_test ("/await/concurrent-map", () => {
    assert (join (doubling (count (7))) == "0 2 4 6 8 10 12");
    assert (join (doubling (each_of ({ -1, 4 }), UNORDERED).take (1)) == "8");
    assert (join_until_error (doubling (each_of ({ 1, 99, 2 })), FileError.quark ()) == "2");
  });

  add_test ("/await/a-close-cancels", () => {
    Gcogen.Generator<int>[] all = {
      Gcogen.generate<int> (awaiting ({ 1, -1 })),
      doubling (each_of ({ 1, -1, -1 })),
    };

    foreach (var numbers in all)
      close_while_awaiting.end (wait_for ((done) => close_while_awaiting.begin (numbers, done)));
  });
}

void add_combine_tests () {
  add_test ("/combine/catch-and-retry", () => {
    var attempts = new Token (0);

    assert (join (fail_after (2).catch ((error) => count (error.message.length))) == "0 1 0 1 2 3");
    assert (join (fail_after (2).catch ((error) => null)) == "0 1");
    assert (join_until_error (fail_after (1).catch ((error) => {
      throw new IOError.FAILED ("Another");
    }), IOError.quark ()) == "0");
    assert (join (Gcogen.retry<int> ((last_error) => {
      assert ((last_error == null) == (attempts.number == 0));
      return ++attempts.number < 3 ? fail_after (1) : count (2);
    }, 3, 0)) == "0 0 0 1");
  });

  add_test ("/combine/arrays", () => {
    assert (join (Gcogen.concat<int> ({ count (2), count (1) })) == "0 1 0");
    assert (join (Gcogen.merge<int> ({})) == "");
    assert (join_until_error (Gcogen.merge<int> ({ fail_after (0), count (3) }, DELAY_ERROR),
                              FileError.quark ()) == "0 1 2");
    assert (join (Gcogen.zip<int> ({ count (2), count (9).skip (5) })
                  .map<int> ((row) => 10 * row[0] + row[1])) == "5 16");
  });

  add_test ("/combine/tee-and-latest", () => {
    var branches = count (3).tee ();
    var words = Gcogen.from_strv ({ "abc" });

    assert (branches.length == 2);
    assert (join (branches[0].zip<int, int> (branches[1], (a, b) => a + b)) == "0 2 4");
    assert (join (count (1).combine_latest<string, int> (words, (n, word) => n + word.length))
            == "3");
  });

  add_test ("/combine/stages", () => {
    var seen = new Token (0);

    assert (join (each_of ({ 1, 2, 9, 1 }).skip_while ((n) => n < 3)) == "9 1");
    assert (join (each_of ({ 1, 2, 1, 3 }).distinct ()) == "1 2 3");
    assert (join (count (9).distinct_by<string> ((n) => @"$(n % 2)")) == "0 1");
    assert (join (count (3).scan<string> ("#", (total, n) => @"$total$n")
                  .map<int> ((text) => text.length)) == "2 3 4");
    assert (join_until_error (count (9).tap ((n) => {
      if ((seen.number += n) > 3)
        throw new FileError.NOSPC ("Full");
    }), FileError.quark ()) == "0 1 2");
  });

  add_test ("/combine/groups", () => {
    assert (join (each_of ({ 1, 1, 2 }).group_adjacent ().map<int> ((all) => all.size)) == "2 1");
    assert (join (count (5).group_adjacent_by<string> ((n) => @"$(n / 3)")
                  .map<int> ((all) => all[0])) == "0 3");
  });
}

void add_source_tests () {
  add_test ("/sources/commands", () => {
    var output = Gcogen.spawn ({ "/bin/sh", "-c", "printf \"$A,\"; pwd; exit 1" }, "/", { "A=abc" },
                               { 1 });
    var n_errors = 0;

    assert (join (Gcogen.read_records (output, ",".data).map<int> ((view) => view.data.length))
            == "3 2");
    foreach (var line in Gcogen.spawn_both_streams ({ "sh", "-c", "echo out; echo err >&2" }))
      n_errors += (int) (line.is_stderr && line.text == "err");
    assert (n_errors == 1);
    assert (join_until_error (Gcogen.spawn ({ "false" }).map<int> ((bytes) => bytes.length),
                              Quark.from_string ("g-spawn-exit-error-quark")) == "");
  });

  add_test ("/sources/files", () => {
    var folder = Gcogen.file_new_for_path (DirUtils.make_tmp ("XXXXXX"));
    var file = folder.get_child ("log");
    string line;

    file.replace_contents ({ 'a', 0xe9, '\n' }, null, false, NONE, null);
    assert (Gcogen.read_lines_full (Gcogen.follow (file), null, REPLACE).first (out line));
    assert (line == "a\ufffd");
    assert (Gcogen.watch (folder).map<string> ((entry) => entry.name).first (out line));
    assert (line == "log");
    foreach (var entry in Gcogen.walk_tree_full (folder, CONTENTS_FIRST | INCLUDE_ROOT))
      entry.dup_file ().delete ();
    assert (!folder.query_exists ());
  });

  add_test ("/sources/property", () => {
    var volume = new Volume ();
    var levels = Gcogen.from_property<int> (volume, "level");

    volume.level = 7;
    assert (join (levels.take (2)) == "0 7");
    assert (join_until_error (Gcogen.from_property<int> (volume, "none"), IOError.quark ()) == "");
    try {
      Gcogen.from_property<string> (volume, "level");
      assert_not_reached ();
    } catch (IOError.INVALID_ARGUMENT expected) {
    }
  });

  add_test ("/sources/as-a-stream", () => {
    var stream = new DataInputStream (Gcogen.from_strv ({ "a", "b\nc" }).to_input_stream ());

    assert (stream.read_line () == "ab" && stream.read_line () == "c");
  });
}
