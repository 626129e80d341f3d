/*
 * The Lua scripts, each of which is atomic. Redis drops what has expired when a script next looks;
 * here it goes at the tick, which no script can tell apart.
 */

/* Sets j to the id's place in the queue, or to `queued` if it has none. */
inline findWaiter(id) {
  j = 0;
  do
  :: j < queued && queue[j] != id -> j++
  :: else -> break
  od
}

/* A session ends with its last waiter. */
inline removeWaiter(id) {
  findWaiter(id);
  WHEN(j < queued)
    queued--;
    do
    :: j < queued -> queue[j] = queue[j + 1]; j++
    :: else -> break
    od;
    queue[queued] = 0;
    n = 0;
    EACH(j, queued) { n = n || clientOf(queue[j]) == clientOf(id) }
    WHEN(!n) sessionLeft[clientOf(id)] = 0; sessionStamp[clientOf(id)] = 0 END
  END
}

inline keepSession(rq) {
  sessionLeft[clientOf(rq.owner)] = SESSION;
  sessionStamp[clientOf(rq.owner)] = rq.age
}

inline removeHolder() {
  holder = NOBODY; holderLeft = 0; holderFirst = 0; holderLast = 0
}

/* tokens.lua */
inline addHolder(id) {
  holder = id;
  micros = micros + gap;
  gap = 1;
  if
  :: !HAS(token_clock) -> holderFirst = counter + 1; holderLast = counter + BLOCK
  :: HAS(token_clock) && (counter == 0 || !HAS(token_counter)) ->
    holderFirst = micros; holderLast = micros
  :: else ->
    holderFirst = MAX(counter + 1, micros - (BLOCK - 1));
    holderLast = MAX(holderFirst, micros)
  fi;
  counter = holderLast;
  printf("    Redis: the holder is call %d, tokens %d to %d\n", holder, holderFirst, holderLast);
  checkGrant()
}

/* lock.lua. A new message for a call replaces one that is still delayed, which is then lost. */
inline handOff() {
  WHEN(holder == NOBODY && queued > 0)
    addHolder(queue[0]);
    holderLeft = (HAS(short_hand_off) -> sessionLeft[clientOf(holder)] : LEASE);
    WHEN(call[holder].phase == WAITING)
      printf("    Redis: publishes the hand-off, which lasts %d ticks\n", holderLeft);
      message[holder].first = holderFirst;
      message[holder].last = holderLast;
      message[holder].age = sessionStamp[clientOf(holder)];
      message[holder].delayed = false
    END;
    removeWaiter(holder)
  END
}

/* acquire.lua */
inline acquire(rq) {
  WHEN(rq.op == ACQUIRE && sessionLeft[clientOf(rq.owner)] > 0) keepSession(rq) END;
  handOff();
  findWaiter(rq.owner);
  if
  :: holder == rq.owner && HAS(repeatable_acquire) -> answer = GRANTED
  :: else ->
    if
    :: tombstoneLeft[rq.owner] > 0 -> answer = BUSY; REACHED(tombstone)
    :: tombstoneLeft[rq.owner] == 0 && holder == NOBODY -> addHolder(rq.owner); answer = GRANTED
    :: else ->
      if
      :: rq.op == LAST_ACQUIRE -> removeWaiter(rq.owner); answer = BUSY
      :: else ->
        WHEN(j == queued) queue[queued] = rq.owner; queued++; keepSession(rq) END;
        answer = QUEUED
      fi
    fi
  fi;
  WHEN(answer == GRANTED)
    WHEN(holderLeft > LEASE) REACHED(acquire_after_extension) END;
    holderLeft = (HAS(acquire_only_adds) -> MAX(holderLeft, LEASE) : LEASE)
  END
}

/* renew.lua. A token belongs to one id, so the variant that ignores the id ignores both. */
inline renew(rq) {
  WHEN(!HAS(renewal_never_creates) && holder == NOBODY)
    holder = rq.owner; holderFirst = rq.token; holderLast = rq.token
  END;
  if
  :: (holder == rq.owner && (holderFirst == rq.token || !HAS(renewal_checks_token))) ||
      (holder != NOBODY && !HAS(renewal_checks_id)) ->
    holderLeft = MAX(holderLeft, LEASE);
    answer = RENEWED
  :: else -> answer = GONE
  fi
}

/* renew.lua, with a fixed term */
inline extend(rq) {
  if
  :: holder == rq.owner && holderFirst == rq.token ->
    WHEN(holderLeft > rq.term) REACHED(shorter_extension) END;
    holderLeft = (HAS(extension_only_adds) -> MAX(holderLeft, rq.term) : rq.term);
    answer = RENEWED
  :: else -> answer = GONE
  fi
}

/* release.lua */
inline release(rq) {
  WHEN(holder == rq.owner || !HAS(release_checks_id)) removeHolder() END;
  removeWaiter(rq.owner);
  WHEN(rq.tombstone && tombstoneLeft[rq.owner] == 0 && HAS(tombstones))
    tombstoneLeft[rq.owner] = TOMBSTONE
  END;
  handOff();
  answer = RELEASED
}

/* Runs a request, and leaves the result in `answer`. */
inline runScript(rq) {
  printf("from call %d: ", rq.owner); NAMING(rq.op);
  if
  :: rq.op == ACQUIRE || rq.op == LAST_ACQUIRE -> acquire(rq)
  :: rq.op == RENEW -> renew(rq)
  :: rq.op == EXTEND -> extend(rq)
  :: rq.op == RELEASE -> release(rq)
  fi;
  printf("    Redis: answers "); NAMING(answer);
  WHEN(paused[clientOf(rq.owner)]) allowStall(LONGEST) END;
  checkHolds()
}

inline redisTick() {
  WHEN(holder != NOBODY && HAS(lease_expiry))
    holderLeft--;
    WHEN(holderLeft == 0)
      printf("    Redis: the lease of call %d expires\n", holder);
      REACHED(expiry);
      removeHolder()
    END
  END;
  EACH(i, CLIENTS) {
    WHEN(sessionLeft[i] > 0 && HAS(session_expiry)) sessionLeft[i]-- END
  }
  EACH(i, CALLS) {
    WHEN(sessionLeft[clientOf(i)] == 0) removeWaiter(i) END;
    WHEN(tombstoneLeft[i] > 0)
      tombstoneLeft[i]--;
      unprotected[i] = unprotected[i] || tombstoneLeft[i] == 0
    END
  }
}
