/*
 * One call of lock(), from its first request to its release:
 *
 *   IDLE    -> WAITING   the call begins
 *   WAITING -> HOLDING   Redis answers GRANTED, or a hand-off message comes
 *   WAITING -> ENDED     the caller gives up, or its last attempt is answered BUSY
 *   HOLDING -> ENDED     the caller unlocks, the lease runs out, or a renewal or an extension is
 *                        answered GONE
 */

#define me      call[id]
#define mail    message[id]
#define running (!paused[clientOf(id)])

/* For how much longer a client trusts a term that Redis started no more than `age` ticks ago. */
#define trusted(term, age) MAX((term) - (HAS(drift_margin) -> MARGIN : 0) - (age), 0)
#define ageOf(x)           (HAS(send_time) -> x.request.age : 0)

/* What a running call does without delay. Time does not pass while one of these is true. */
#define mustAsk(id)    (call[id].phase == WAITING && call[id].due && !isUnderWay(asking(id)))
#define mustRenew(id)  (isValid(id) && call[id].due && !isUnderWay(asking(id)))
#define mustExpire(id) (call[id].phase == HOLDING && call[id].left == 0)
#define hasAnswer(x)   (x.answer != NONE)
#define hasMessage(id) (message[id].first > 0 && !isUnderWay(asking(id)))
#define isBusy(id) (!paused[clientOf(id)] && (mustAsk(id) || mustRenew(id) || mustExpire(id) \
  || (hasAnswer(asking(id)) && !asking(id).delayed) \
  || (hasAnswer(releasing(id)) && !releasing(id).delayed) \
  || (hasMessage(id) && !message[id].delayed)))

#define mayExtend     (isFixed(id) && isValid(id) && !isUnderWay(asking(id)))
#define isExtending   (asking(id).request.op == EXTEND)
#define mayLastLonger (me.unconfirmed || isExtending)

#define isSettled (me.phase == ENDED && !isUnderWay(asking(id)) && !isUnderWay(releasing(id)))

inline send(x, operation) {
  x.request.op = operation;
  x.request.owner = id;
  printf("call %d: sends ", id); NAMING(x.request.op)
}

inline beginHold(grant, ticks) {
  me.phase = HOLDING; me.lastAttempt = false; me.due = false;
  me.first = grant.first; me.token = grant.first; me.last = grant.last; me.left = ticks;
  printf("call %d: HOLDS with token %d, and trusts that for %d ticks\n", id, me.token, me.left);
  clearMessage(mail);
  checkNewHold(id)
}

inline end(needsRelease) {
  WHEN(needsRelease)
    send(releasing(id), RELEASE);
    releasing(id).request.tombstone = me.unanswered
  END;
  me.phase = ENDED; me.due = false; me.lastAttempt = false; me.unanswered = false;
  me.unconfirmed = false;
  me.left = 0; me.first = 0; me.token = 0; me.last = 0;
  clearMessage(mail)
}

inline extendHold(elapsed) {
  me.phase = HOLDING;
  n = trusted(asking(id).request.term, elapsed);
  me.left = MAX(me.left, n);
  printf("call %d: HOLDS for %d more ticks\n", id, me.left)
}

inline askToExtend(ticks) {
  send(asking(id), EXTEND);
  asking(id).request.token = me.first;
  asking(id).request.term = ticks;
  printf("call %d: asks for %d ticks\n", id, ticks);
  WHEN(!HAS(extension_confirmed)) extendHold(0) END;
  checkHolds()
}

inline onExtended() {
  if
  :: isValid(id) || !HAS(extension_in_time) ->
    REACHED(extension);
    j = (HAS(extension_send_time) -> asking(id).request.age : 0);
    extendHold(j)
  :: else -> REACHED(late_confirmation)
  fi
}

inline onAnswer() {
  printf("call %d: %d ticks after asking, receives ", id, asking(id).request.age);
  NAMING(asking(id).answer);
  if
  :: asking(id).answer == GRANTED ->
    n = trusted(LEASE, ageOf(asking(id)));
    if
    :: n > 0 || !HAS(late_grant_refused) -> REACHED(grant); beginHold(asking(id), n)
    :: else -> me.due = true
    fi
  :: asking(id).answer == BUSY -> end(me.unanswered)
  :: asking(id).answer == RENEWED && isExtending -> onExtended()
  :: asking(id).answer == RENEWED && !isExtending && (isValid(id) || !HAS(no_revival)) ->
    REACHED(renewal);
    me.phase = HOLDING;
    me.left = trusted(LEASE, ageOf(asking(id)));
    printf("call %d: HOLDS for %d more ticks\n", id, me.left)
  :: asking(id).answer == GONE && isValid(id) -> REACHED(loss_noticed); end(true)
  :: else -> skip
  fi;
  clearExchange(asking(id));
  checkHolds()
}

/* The engine asks again unless half of the time is left. Accepting less is the harder case. */
inline onMessage() {
  printf("call %d: receives the hand-off, whose stamp is %d ticks old\n", id, mail.age);
  n = trusted((HAS(short_trust) -> SESSION : LEASE), (HAS(echoed_stamp) -> mail.age : 0));
  if
  :: n > 0 && !isFixed(id) -> REACHED(hand_off); beginHold(mail, n)
  :: else -> clearMessage(mail)
  fi;
  me.due = true;
  checkHolds()
}

/* The outcome is unknown: the request may have run, or may run later. */
inline onTimeout(x) {
  printf("call %d: times out on ", id); NAMING(x.request.op);
  REACHED(timeout);
  WHEN(!hasAnswer(x)) leaveInNetwork(x.request) END;
  x.answer = NONE; x.delayed = false
}

proctype Caller(byte id) {
  do
  /* What the application may do, at any time. */
  :: d_step {
      running && me.phase == IDLE && (HAS(new_ids) || id < CLIENTS) ->
      printf("call %d: client %d calls lock()\n", id, clientOf(id));
      me.phase = WAITING;
      send(asking(id), ACQUIRE)
    }
  :: d_step {
      !HAS(new_ids) && running && isSettled && id + CLIENTS < CALLS &&
          call[id + CLIENTS].phase == IDLE ->
      printf("call %d: client %d calls lock() again, under the same id\n", id, clientOf(id));
      call[id + CLIENTS].phase = ENDED;
      me.phase = WAITING;
      send(asking(id), ACQUIRE)
    }
  :: d_step {
      running && me.phase == WAITING && !me.lastAttempt && !isUnderWay(asking(id)) ->
      printf("call %d: its time to wait is over\n", id);
      me.lastAttempt = true; me.due = false;
      send(asking(id), LAST_ACQUIRE)
    }
  :: d_step {
      running && me.phase == WAITING && !isUnderWay(asking(id)) ->
      printf("call %d: gives up\n", id);
      end(!me.unanswered || HAS(release_unknown))
    }
  :: d_step {
      running && isValid(id) ->
      printf("call %d: unlocks\n", id);
      end(true)
    }
  :: d_step {
      BLOCK > 1 && running && isValid(id) && !isFixed(id) &&
          me.token < me.last + (HAS(block_end) -> 0 : 1) ->
      me.token++;
      printf("call %d: passes to another thread, which HOLDS with token %d\n", id, me.token);
      REACHED(local_pass);
      checkNewHold(id)
    }
#if EXTENDS
  :: d_step { running && mayExtend -> askToExtend(SHORT_TERM) }
  :: d_step { running && mayExtend -> askToExtend(LONG_TERM) }
#endif

  /* Timers */
  :: d_step {
      running && mustAsk(id) ->
      me.due = false;
      send(asking(id), (me.lastAttempt -> LAST_ACQUIRE : ACQUIRE))
    }
  :: d_step {
      running && mustRenew(id) ->
      me.due = false;
      send(asking(id), RENEW);
      asking(id).request.token = me.first
    }
  :: d_step {
      /* The engine waits two margins before this release. Sending it at once is the harder case. */
      running && mustExpire(id) ->
      printf("call %d: its lease has run out\n", id);
      WHEN(isFixed(id) && !me.unanswered && !mayLastLonger) allowStall(holderLeft) END;
      WHEN(me.unconfirmed) REACHED(unconfirmed_lapse) END;
      end(!isFixed(id) || me.unanswered || (mayLastLonger && HAS(release_extended)))
    }
  :: d_step {
      running && asking(id).delayed ->
      onTimeout(asking(id));
      me.unanswered = me.unanswered || me.phase == WAITING;
      me.unconfirmed = me.unconfirmed || (me.phase == HOLDING && isExtending);
      me.due = (me.phase != ENDED && !isExtending);
      clearExchange(asking(id))
    }
  :: d_step {
      running && releasing(id).delayed ->
      onTimeout(releasing(id));
      if
      :: HAS(release_retry) -> send(releasing(id), RELEASE)
      :: else -> clearExchange(releasing(id))
      fi
    }

  /* The network. A message that comes while a request is under way waits for its answer. */
  :: d_step { running && hasAnswer(asking(id)) -> onAnswer() }
  :: d_step { running && hasAnswer(releasing(id)) -> clearExchange(releasing(id)) }
  :: d_step { running && hasMessage(id) -> onMessage() }
  od
}

#define GROW_OLDER(age) WHEN(age < LONGEST) age++ END

/* One tick of the clock of call k's client. The client's first call also ages its session. */
inline callTick(k) {
  WHEN(call[k].left > 0) call[k].left-- END;
  WHEN(isUnderWay(asking(k))) GROW_OLDER(asking(k).request.age) END;
  WHEN(message[k].first > 0) GROW_OLDER(message[k].age) END;
  WHEN(k < CLIENTS && sessionLeft[clientOf(k)] > 0) GROW_OLDER(sessionStamp[k]) END;
  EACH(j, FAULTS) {
    WHEN(late[j].op == ACQUIRE && late[j].owner == k) GROW_OLDER(late[j].age) END
  }
}
