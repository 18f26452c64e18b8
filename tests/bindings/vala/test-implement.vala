/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Has nothing at its first pull, and then lends three numbers. */
class Triple : Object, Gcogen.Generator<int> {
  public static int n_closes;
  int[] numbers = { 5, 6, 7 };
  int n_pulls;

  public Type get_element_type () {
    return typeof (int);
  }

  public Gcogen.Status pull (Gcogen.Waiter waiter, out Gcogen.Run run) throws Error {
    run = { numbers, numbers.length, NONE };
    switch (n_pulls++) {
    case 0:
      waiter.wake ();
      return PENDING;
    case 1:
      return READY;
    default:
      return END;
    }
  }

  public bool poll_close (Gcogen.Waiter waiter) {
    n_closes++;
    return true;
  }

  public override void dispose () {
    start_close ();
    base.dispose ();
  }
}

class Countdown : Gcogen.BaseGenerator<int> {
  public bool is_closed;
  int left;

  public Countdown (int from) {
    left = from + 1;
  }

  public override Gcogen.Status pull (Gcogen.Waiter waiter, out Gcogen.Run run) throws Error {
    run = { &left, 1, NONE };
    return --left > 0 ? Gcogen.Status.READY : Gcogen.Status.END;
  }

  public override bool poll_close (Gcogen.Waiter waiter) {
    return is_closed = true;
  }
}

class Pairs : Gcogen.PolicyBuffer {
  public override bool can_push_more () {
    return get_size () < 2;
  }
}

/* The longest run. The end of a time slice cuts one short now and then. */
int measure_lead (Gcogen.Buffer buffer) throws Error {
  var made = 0;
  var numbers = Gcogen.generate<int> ((producer) => {
    while (producer.yield (++made));
  }, buffer);
  int number, lead = 0;

  for (var taken = 0; taken < 1000; taken++) {
    numbers.next (out number);
    lead = int.max (lead, made - taken);
  }
  return lead;
}

async void sum_up (Gcogen.Generator<int> numbers, out int sum) throws Error {
  int number;

  sum = 0;
  while (yield numbers.next_async (null, out number))
    sum += number;
}

void add_implement_tests () {
  add_test ("/implement/generator", () => {
    int sum;

    assert (join (new Triple ()) == "5 6 7");
    sum_up.end (wait_for ((done) => sum_up.begin (new Triple (), done)), out sum);
    assert (sum == 18);
    new Triple ();
    assert (Triple.n_closes == 3);
  });

  add_test ("/implement/base-class", () => {
    var countdown = new Countdown (3);
    int sum;

    assert (join (countdown.filter ((n) => n != 2)) == "3 1" && countdown.is_closed);
    assert (join (new Countdown (2)) == "2 1");
    sum_up.end (wait_for ((done) => sum_up.begin (new Countdown (4), done)), out sum);
    assert (sum == 10);
  });

  add_test ("/implement/policy", () => {
    assert (measure_lead (new Pairs ()) == 2);
    assert (measure_lead (Gcogen.PolicyBuffer.new (Gcogen.Buffer.new ("array", 0),
                                                   (buffer) => buffer.get_size () < 3)) == 3);
  });

  add_test ("/implement/buffer-plugin", () => {
    assert ("ring" in Gcogen.Buffer.list_names () && "vala-buffer" in Gcogen.Buffer.list_names ());
    assert (join (count (7, Gcogen.Buffer.new ("vala-buffer", 3))) == "0 1 2 3 4 5 6");
  });

  add_test ("/implement/scheduler-plugin", () => {
    var scheduler = Gcogen.Scheduler.new ("vala-scheduler");
    Gcogen.Scheduler? current = null;

    assert ("thread-pool" in Gcogen.Scheduler.list_names ());
    scheduler.post_func (() => { current = Gcogen.Scheduler.get_current (); });
    while (current == null)
      MainContext.default ().iteration (true);
    assert (current == scheduler);
  });
}
