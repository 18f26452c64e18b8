/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The survey's worker for Vala. Usage: worker-vala SOURCE BUFFER OPERATOR CONSUMER TYPE */

using Gcogen;

delegate uint64 NumberOf<T> (T element);

abstract class Server {
  public abstract async void serve () throws Error;
}

/* The source gives elements of type T, and the consumer gets them as R. */
class Job<T, R> : Server {
  const TimeSpan HOUR = TimeSpan.HOUR;

  string operator;
  string consumer;
  NumberOf<R> number_of;
  Chunk<T> elements;
  Scheduler pool;
  Scheduler strand;
  OutputStream sink;

  public Job (string[] args, owned NumberOf<R> number_of) throws Error {
    operator = args[3];
    consumer = args[4];
    this.number_of = (owned) number_of;

    Survey.set_up (args[1].has_suffix ("script") ? "frame" : args[1], args[2], args[5]);
    if (args[1].has_suffix ("script"))
      elements = ((Generator<T>) Survey.make (Survey.POOL_SIZE)).collect (null);
    pool = Scheduler.new ("thread-pool");
    if (args[3] == "run_on_strand")
      strand = Strand.new (pool);
    sink = File.new_for_path ("/dev/null").append_to (NONE);
  }

  Generator<T> make (uint n) {
    if (elements == null)
      return (Generator<T>) Survey.make (n);
    return generate<T> ((producer) => {
      for (int i = 0; i < n && producer.yield (elements[i % Survey.POOL_SIZE]); i++);
    });
  }

  async T same (owned T element) {
    return element;
  }

  Object chain (uint n) throws Error {
    uint position = 0;

    switch (operator) {
    case "-": return make (n);
    case "map": return make (n).map<T> ((element) => element);
    case "parallel_map": return make (n).parallel_map<T> ((element) => element, pool);
    case "filter": return make (n).filter (() => true);
    case "take_while": return make (n).take_while (() => true);
    case "take": return make (n + 1).take (n);
    case "skip": return make (n + Survey.PERIOD).skip (Survey.PERIOD);
    case "concat": return make (n / 2).concat ({ make (n / 2) });
    case "merge": return make (n / 2).merge ({ make (n / 2) });
    case "zip": return make (n).zip<T, T> (make (n), (first, second) => first);
    case "zip_rows": return zip<T> ({ make (n / 2), make (n / 2) });
    case "merge_delaying": return merge<T> ({ make (n / 2), make (n / 2) }, DELAY_ERROR);
    case "combine_latest": return make (n).combine_latest<T, T> (make (1), (first, second) => first);
    case "tee": return merge<T> (make (n / 2).tee ());
    case "catch": return make (n).catch (() => null);
    case "retry": return retry<T> (() => make (n));
    case "concurrent_map":
      return make (n).concurrent_map<T> ((element, cancellable, done) => same.begin (element, done),
                                         (result) => same.end (result));
    case "group_adjacent": return make (n).group_adjacent_by<uint> (() => position++ / 100);
    case "tap": return make (n).tap (() => {});
    case "skip_while": return make (n + Survey.PERIOD).skip_while (() => position++ < Survey.PERIOD);
    case "distinct": return make (n).distinct_by<uint> (() => position++);
    case "scan":
      var initial = make (1).collect (null);
      return make (n).scan<T> (initial[0], (total, element) => element);
    case "flat_map": return make (n / 10).flat_map<T> (() => make (10));
    case "switch_to_latest": return make (1).switch_to_latest<T> (() => make (n));
    case "chunk": return make (n).chunk (100);
    case "chunk_timed": return make (n).chunk_timed (100, HOUR, HOUR);
    case "buffer": return make (n).buffer (Buffer.new ("ring", 0));
    case "policy": return make (n).buffer (new Policy ());
    case "throttle": return make (n).throttle (1).debounce (HOUR);
    case "debounce": return make (n).debounce (HOUR);
    case "timeout": return make (n).timeout (HOUR);
    case "show_as_views": return make (n).show_as_views ();
    case "run_on_pool": return make (n).run_on (pool, null);
    case "run_on_strand": return make (n).run_on (strand, null);
    default: error ("This worker has no '%s'.", operator);
    }
  }

  uint64 each (Generator<R> generator) throws Error {
    uint64 sum = 0;

    foreach (unowned R element in generator)
      sum += number_of (element);
    return sum;
  }

  async uint64 consume (Generator<R> generator) throws Error {
    uint64 sum = 0;
    R element;

    switch (consumer) {
    case "batch":
      for (Batch<R>? batch = null; (batch = yield generator.next_batch_async ()) != null;)
        foreach (unowned R one in batch)
          sum += number_of (one);
      return sum;
    case "next":
      while (yield generator.next_async (null, out element))
        sum += number_of (element);
      return sum;
    case "foreach":
      yield generator.foreach_async ((one) => {
        sum += number_of (one);
        return true;
      });
      return sum;
    case "collect":
      var all = yield generator.collect_async ();
      foreach (unowned R one in all)
        sum += number_of (one);
      return sum;
    case "count":
      return yield generator.count_async ();
    case "fold":
      return yield generator.fold_async<uint> (0, (total, one) => total + (uint) number_of (one));
    case "first":
      yield generator.first_async (null, out element);
      return number_of (element);
    case "splice":
      return yield generator.splice_async (sink, null);
    case "model":
      var model = new Gcogen.ListModel (generator);
      var id = model.notify["done"].connect (() => Idle.add (consume.callback));
      yield;
      model.disconnect (id);
      return model.get_n_items ();
    default:
      error ("This worker has no '%s'.", consumer);
    }
  }

  public override async void serve () throws Error {
    var blocks = consumer == "each";
    uint n, n_runs;

    while (Survey.begin (out n, out n_runs)) {
      uint64 checksum = 0;

      for (; n_runs > 0; n_runs--) {
        var generator = (Generator<R>) chain (n);

        if (blocks)
          checksum += each (generator);
        else
          checksum += yield consume (generator);
      }
      Survey.end (checksum);
    }
  }
}

class Policy : PolicyBuffer {
  public override bool can_push_more () {
    return get_size () < 256;
  }
}

Server choose (string[] args) throws Error {
  if (args[3].has_prefix ("chunk") || args[3] == "group_adjacent" || args[3] == "zip_rows")
    return new Job<void*, Chunk> (args, (chunk) => chunk.size);
  if (args[3] == "show_as_views" || args[1] == "byte-lines")
    return new Job<string, View?> (args, (view) => view.length);
  if (args[1] == "range")
    return new Job<int64?, int64?> (args, (number) => number);
  if (args[1] == "blocks")
    return new Job<Bytes, Bytes> (args, (bytes) => bytes.get_size ());

  switch (args[5]) {
  case "int": return new Job<int, int> (args, (number) => number);
  case "string": return new Job<string, string> (args, (text) => text.length);
  case "object": return new Job<Survey.Item, Survey.Item> (args, (item) => item.get_number ());
  default: return new Job<Survey.Page, Survey.Page> (args, (page) => page.get_number ());
  }
}

async void main (string[] args) {
  if (args.length != 6)
    error ("Usage: %s SOURCE BUFFER OPERATOR CONSUMER TYPE", args[0]);
  try {
    yield choose (args).serve ();
  } catch (Error failure) {
    error ("%s", failure.message);
  }
}
