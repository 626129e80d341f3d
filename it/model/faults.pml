/*
 * The network, time, and what goes wrong. Without a fault, everything that is sent arrives before
 * the next tick, in any order. Each fault uses up one of FAULTS:
 *
 *   DELAY       A request, answer or message arrives at any later time, or never: it is lost.
 *   REPEAT      A request runs a second time, at any later time, without its client knowing.
 *   PAUSE       A client stops for any length of time, or for ever: it has crashed.
 *   DRIFT       A client's clock misses a tick, which is what the margin allows for. Once in a run.
 *   DATA_LOSS   Redis loses the lock, with or without the token counter.
 *   CLOCK_BACK  The clock that tokens come from steps back.
 */

byte faults;
bool drifted;

#define mayFail(kind) (((KINDS) & kind) != 0 && faults < FAULTS)

/* The first fault strikes call 0 or its client. Where all calls are alike, that loses no run. */
#define mayStrike(kind, id) (mayFail(kind) && (faults > 0 || (id) == 0 || FIXED > 0))

#define isInFlight(x) (isUnderWay(x) && !hasAnswer(x))

#define mine exchange[k]
/* One for each exchange. The first CALLS of them also carry the hand-off messages. */
proctype Connection(byte k) {
  do
  :: d_step {
      isInFlight(mine) ->
      printf("    Redis: runs a request ");
      runScript(mine.request);
      mine.answer = answer; mine.delayed = false;
      WHEN(answer == GRANTED) mine.first = holderFirst; mine.last = holderLast END
    }
  :: d_step {
      mayStrike(DELAY, k % CALLS) && isUnderWay(mine) && !mine.delayed ->
      faults++; mine.delayed = true;
      if
      :: hasAnswer(mine) -> printf("FAULT: late or lost: the answer to call %d's ", k % CALLS)
      :: else -> printf("FAULT: late or lost: call %d's ", k % CALLS)
      fi;
      NAMING(mine.request.op)
    }
  :: d_step {
      mayStrike(REPEAT, k % CALLS) && isInFlight(mine) ->
      faults++;
      printf("FAULT: duplicated: call %d's ", k % CALLS); NAMING(mine.request.op);
      leaveInNetwork(mine.request);
      unprotected[mine.request.owner] = true
    }
  :: d_step {
      mayStrike(DELAY, k) && k < CALLS && message[k].first > 0 && !message[k].delayed ->
      faults++; message[k].delayed = true;
      printf("FAULT: late or lost: the hand-off message to call %d\n", k);
      allowStall(1)
    }
  od
}

#define stray late[k]
proctype LateRequest(byte k) {
  do
  :: d_step {
      stray.op != NONE ->
      REACHED(late_request);
      printf("    Redis: runs a LATE request ");
      runScript(stray);
      clearRequest(stray)
    }
  od
}

/* The clock of the client `slow`, if that is one, misses this tick. */
inline tick(slow) {
  printf("--- a tick passes\n");
  checkNotStuck();
  redisTick();
  EACH(i, CALLS) {
    WHEN(clientOf(i) != slow) callTick(i) END;
    call[i].due = call[i].due || (call[i].phase == WAITING && HAS(heartbeat)) ||
      (call[i].phase == HOLDING && !isFixed(i))
  }
  WHEN(stallLeft > 0) stallLeft-- END;
  WHEN(overlapLeft > 0) overlapLeft-- END;
  checkHolds()
}

#define isPrompt(x)   (isInFlight(x) && !x.delayed)
#define isQuiet(id)   (id >= CALLS || \
  !(isBusy(id) || isPrompt(asking(id)) || isPrompt(releasing(id))))
#define allQuiet      (isQuiet(0) && isQuiet(1) && isQuiet(2))

proctype Machine(byte client) {
  do
  :: d_step {
      mayStrike(PAUSE, client) && !paused[client] ->
      faults++; paused[client] = true;
      printf("FAULT: client %d pauses or crashes\n", client);
      allowStall((holder != NOBODY && clientOf(holder) == client -> LONGEST : SESSION))
    }
  :: d_step {
      paused[client] ->
      paused[client] = false;
      printf("client %d runs again\n", client)
    }
  :: d_step {
      mayStrike(DRIFT, client) && !drifted && allQuiet ->
      faults++; drifted = true;
      printf("FAULT: the clock of client %d misses the next tick\n", client);
      tick(client)
    }
  od
}

inline loseLock() {
  faults++;
  removeHolder();
  EACH(i, CALLS) {
    removeWaiter(i);
    tombstoneLeft[i] = 0;
    unprotected[i] = true
  }
  overlapLeft = LONGEST;
  allowStall(1)
}

proctype Server() {
  do
  :: d_step { allQuiet -> tick(NOBODY) }
#ifdef NP
progress: skip /* With NP, Spin looks for a cycle without a tick, which checkNotStuck would miss. */
#endif
  :: d_step { mayFail(DATA_LOSS) -> printf("FAULT: Redis loses the lock\n"); loseLock() }
  :: d_step {
      mayFail(DATA_LOSS) ->
      printf("FAULT: Redis loses the lock and the counter\n");
      counter = 0;
      loseLock()
    }
  :: d_step {
      mayFail(CLOCK_BACK) ->
      printf("FAULT: Redis's clock steps back\n");
      faults++; micros = micros - 2
    }
  :: d_step { gap < BLOCK -> gap = BLOCK + 1 } /* enough time passes for a whole block */
  od
}
