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

#define mayFail(kind) ((KINDS & kind) != 0 && faults < FAULTS)
#define isInFlight(x) (isUnderWay(x) && !hasAnswer(x))

#define mine exchange[_pid - CALLS]
active [EXCHANGES] proctype Connection() {
  do
  :: d_step {
      isInFlight(mine) ->
      printf("  %e of call %d reaches Redis\n", mine.request.op, mine.request.owner);
      runScript(mine.request);
      mine.answer = answer; mine.delayed = false;
      WHEN(answer == GRANTED) mine.first = holderFirst; mine.last = holderLast END
    }
  :: d_step {
      mayFail(DELAY) && isUnderWay(mine) && !mine.delayed ->
      faults++; mine.delayed = true;
      if
      :: hasAnswer(mine) ->
        printf("FAULT: the answer %e to call %d is late or lost\n", mine.answer, mine.request.owner)
      :: else -> printf("FAULT: %e of call %d is late or lost\n", mine.request.op, mine.request.owner)
      fi
    }
  :: d_step {
      mayFail(REPEAT) && isInFlight(mine) ->
      faults++;
      printf("FAULT: %e of call %d is duplicated\n", mine.request.op, mine.request.owner);
      leaveInNetwork(mine.request);
      unprotected[mine.request.owner] = true
    }
  od
}

#define stray late[_pid - CALLS - EXCHANGES]
active [FAULTS] proctype LateRequest() {
  do
  :: d_step {
      stray.op != NONE ->
      printf("  a late %e of call %d reaches Redis\n", stray.op, stray.owner);
      REACHED(late_request);
      runScript(stray);
      clearRequest(stray)
    }
  od
}

/* Sets n to whether the queue, or the lock, has an id of the client. */
#define client (_pid - CALLS - EXCHANGES - FAULTS)
active [CLIENTS] proctype Machine() {
  do
  :: d_step {
      mayFail(PAUSE) && !paused[client] ->
      faults++; paused[client] = true;
      printf("FAULT: client %d pauses or crashes\n", client);
      allowStall((holder != NOBODY && clientOf(holder) == client -> LEASE : SESSION))
    }
  :: d_step {
      paused[client] ->
      paused[client] = false;
      printf("client %d runs again\n", client)
    }
  od
}

#define to (_pid - CALLS - EXCHANGES - FAULTS - CLIENTS)
active [CALLS] proctype Subscription() {
  do
  :: d_step {
      mayFail(DELAY) && message[to].first > 0 && !message[to].delayed ->
      faults++; message[to].delayed = true;
      printf("FAULT: the hand-off message to call %d is late or lost\n", to);
      allowStall(1)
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
  overlapLeft = LEASE;
  allowStall(1)
}

active proctype Server() {
  do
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
  :: d_step { BLOCK > 1 -> gap = (gap == 1 -> BLOCK : 1) }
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
#define isQuiet(id)   (id >= CALLS || !(isBusy(id) || isPrompt(asking(id)) || isPrompt(releasing(id))))
#define allQuiet      (isQuiet(0) && isQuiet(1) && isQuiet(2))

#define slowClient (_pid - CALLS - EXCHANGES - FAULTS - CLIENTS - CALLS - 1)
active [CLIENTS + 1] proctype Time() {
  do
  :: d_step {
      (slowClient == CLIENTS || (mayFail(DRIFT) && !drifted)) && allQuiet ->
      WHEN(slowClient < CLIENTS)
        faults++; drifted = true;
        printf("FAULT: the clock of client %d misses the next tick\n", slowClient)
      END;
      tick(slowClient)
    }
  od
}
