/*
 * One exclusive Holdfast lock: its bounds and its state. README.md explains the model.
 *
 * Every event is one d_step, which Spin runs without interleaving. Times count down, or up to a
 * limit, so a run may last for ever and still have a finite number of states.
 */

/* A configuration in `run` overrides these. */
#ifndef CLIENTS
#define CLIENTS 2       /* lock managers, each with its own clock and session */
#endif
#ifndef CALLS
#define CALLS CLIENTS   /* calls of lock(), dealt to the clients in turn; each has its own id */
#endif
#ifndef FAULTS
#define FAULTS 1        /* the most faults in one run */
#endif
#ifndef KINDS
#define KINDS (DELAY | REPEAT | PAUSE | DRIFT)
#endif
#ifndef FIXED
#define FIXED 0         /* this many of the calls have a fixed lease, which is not renewed */
#endif
#ifndef EXTENDS
#define EXTENDS 0       /* with 1, a fixed lease may be extended at any time, any number of times */
#endif
#ifndef BLOCK
#define BLOCK 1         /* the most tokens in one grant; with more than 1, a lease passes locally */
#endif
#if CALLS > 3
#error allQuiet in faults.pml looks at three calls
#endif

/* The kinds of fault, which faults.pml describes. */
#define DELAY      1
#define REPEAT     2
#define PAUSE      4
#define DRIFT      8
#define DATA_LOSS  16
#define CLOCK_BACK 32

/* In ticks. Heartbeats and renewals are due at every tick. */
#define LEASE     4
#define SESSION   3
#define TOMBSTONE LEASE
#define MARGIN    1

/* The terms that an extension may ask Redis for. Each includes the margin. */
#define SHORT_TERM 3
#define LONG_TERM  6
#if EXTENDS
#define LONGEST LONG_TERM
#else
#define LONGEST LEASE
#endif

mtype = { NONE };
mtype = { IDLE, WAITING, HOLDING, ENDED };                /* the phases of a call */
mtype = { ACQUIRE, LAST_ACQUIRE, RENEW, EXTEND, RELEASE }; /* requests; LAST_ACQUIRE does not queue */
mtype = { GRANTED, QUEUED, BUSY, RENEWED, GONE, RELEASED }; /* answers */
mtype = { exclusion, warning_in_time, rising_tokens, no_stuck_lock };
mtype = {
  send_time, drift_margin, echoed_stamp, short_trust, late_grant_refused, no_revival, new_ids,
  release_checks_id, renewal_checks_id, renewal_checks_token, renewal_never_creates,
  token_counter, token_clock, block_end,
  lease_expiry, session_expiry, short_hand_off, heartbeat, repeatable_acquire,
  release_unknown, release_retry, tombstones,
  acquire_only_adds, extension_only_adds, extension_confirmed, extension_send_time,
  extension_in_time, release_extended
};

/*
 * The safeguard that a variant lacks, and the one property that it checks; 0 in the sound model.
 * They come from the environment, so that a variant runs on the verifier that passed with it.
 */
byte without, only;

#define HAS(safeguard) (without != safeguard)
#define NOBODY         255
#define MAX(a, b)      ((a) > (b) -> (a) : (b))
#define clientOf(id)   ((id) % CLIENTS)
#define isFixed(id)    ((id) < FIXED)

/* A time on a client's clock is kept as its age: the ticks since then, up to LONGEST. */
typedef Request {
  mtype op = NONE;
  byte owner;           /* the id of the call */
  byte age;             /* since it was sent; an ACQUIRE carries this as its stamp */
  byte token;           /* RENEW and EXTEND: the lease's first token */
  byte term;            /* EXTEND: how long the lease is to last from now on */
  bool tombstone        /* RELEASE: refuse this id from now on */
}

/* A request that a client awaits: on its way to Redis, or once answered, on its way back. */
typedef Exchange {
  Request request;
  mtype answer = NONE;
  byte first, last;     /* GRANTED: the block of tokens */
  bool delayed
}

/* A hand-off message. There is none while first is 0. */
typedef Message {
  byte first, last;
  byte age;             /* the echoed stamp */
  bool delayed
}

typedef Call {
  mtype phase = IDLE;
  bool due;             /* a request, heartbeat or renewal should be sent now */
  bool lastAttempt;     /* the wait is over, so it no longer asks to be queued */
  bool unanswered;      /* an acquire timed out, and may yet arrive */
  bool unconfirmed;     /* an extension timed out, so Redis may keep the lease for longer */
  byte left;            /* ticks for which it still trusts its lease */
  byte first, token, last
}

/* Redis */
byte holder = NOBODY, holderLeft, holderFirst, holderLast;
byte queue[CALLS], queued;
byte sessionLeft[CLIENTS], sessionStamp[CLIENTS];
byte tombstoneLeft[CALLS];
byte counter;           /* the last token given out; 0 if there is none */
byte micros = 10;       /* the clock as tokens see it; it moves on by `gap` for each grant */
byte gap = 1;

/* The clients. A call's index is its id. */
Call call[CALLS];
bool paused[CLIENTS];

/* The network. A release has its own exchange, because it can overtake a renewal. */
#define EXCHANGES      (2 * CALLS)
#define asking(id)     exchange[id]
#define releasing(id)  exchange[CALLS + id]
#define isUnderWay(x)  (x.request.op != NONE)
Exchange exchange[EXCHANGES];
Request late[FAULTS];   /* requests that nobody awaits any more */
Message message[CALLS];

/* Scratch values within one step. Hiding keeps them out of the state, which BFS does not allow. */
#ifndef BFS
hidden byte i, j, n, answer;
#else
byte i, j, n, answer;
#endif

/* Has the verifier print that a search got here, so that `run` can tell that it was not vacuous. */
#define REACHED(what) c_code { static int seen; if (!seen) { seen = 1; puts("reached " #what); } }

/* Ends a line of a counterexample with the name of an mtype value. */
#define NAMING(value)   printm(value); printf("\n")

#define WHEN(condition) if :: else -> skip :: (condition) ->
#define END             fi
#define EACH(v, count)  for (v : 0 .. (count) - 1)

inline clearRequest(rq) {
  rq.op = NONE; rq.owner = 0; rq.age = 0; rq.token = 0; rq.term = 0; rq.tombstone = false
}

inline clearExchange(x) {
  clearRequest(x.request);
  x.answer = NONE; x.first = 0; x.last = 0; x.delayed = false
}

inline clearMessage(m) {
  m.first = 0; m.last = 0; m.age = 0; m.delayed = false
}

/* Turns a copy of a request into one that may arrive at any time, or never. */
inline leaveInNetwork(rq) {
  j = 0;
  do
  :: late[j].op != NONE -> j++
  :: else -> break
  od;
  late[j].op = rq.op; late[j].owner = rq.owner; late[j].token = rq.token; late[j].tombstone = rq.tombstone;
  late[j].term = rq.term;
  late[j].age = (rq.op == ACQUIRE -> rq.age : 0)
}

#include "properties.pml"
#include "redis.pml"
#include "client.pml"
#include "faults.pml"

init {
  c_code {
    now.without = getenv("WITHOUT") ? atoi(getenv("WITHOUT")) : 0;
    now.only = getenv("ONLY") ? atoi(getenv("ONLY")) : 0;
  };
  atomic {
    byte k;
    EACH(k, CALLS) { run Caller(k) }
    EACH(k, EXCHANGES) { run Connection(k) }
    EACH(k, FAULTS) { run LateRequest(k) }
    EACH(k, CLIENTS) { run Machine(k) }
    run Server()
  }
}
