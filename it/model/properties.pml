/* What must hold. The variables here only observe: no step of the protocol reads them. */

byte highestIssued;     /* the last token of any grant so far */
byte highestHeld;       /* the greatest token that a hold has had */
byte overlapLeft;       /* ticks for which a hold that Redis lost may still be valid */
byte stallLeft;         /* ticks for which a fault may still keep the lock from its waiters */
bool unprotected[CALLS]; /* no tombstone can be expected to stop a late acquire of this id */

#define isValid(id) (call[id].phase == HOLDING && call[id].left > 0)

#define CHECK(property, holds) \
  WHEN(!(holds) && (only == 0 || only == property)) \
    printf("VIOLATED: "); NAMING(property); assert(false) \
  END

inline allowStall(ticks) {
  stallLeft = MAX(stallLeft, ticks)
}

/* Redis's tokens rise even when it loses its data. */
inline checkGrant() {
  CHECK(rising_tokens, holderFirst > highestIssued);
  highestIssued = holderLast
}

inline checkNewHold(id) {
  CHECK(rising_tokens, call[id].token > highestHeld || overlapLeft > 0);
  highestHeld = MAX(highestHeld, call[id].token)
}

/* Runs after every step that can make a hold valid, or take it away in Redis. */
inline checkHolds() {
  n = 0;
  EACH(i, CALLS) {
    WHEN(isValid(i) && overlapLeft == 0)
      n++;
      CHECK(exclusion, n == 1);
      CHECK(warning_in_time, holder == i);
      CHECK(rising_tokens, call[i].token == highestHeld)
    END
  }
  skip /* Spin does not let a loop end a d_step */
}

/*
 * Runs before every tick. Time must not pass while a running client waits and nobody has a valid
 * hold, unless one of these explains it:
 *   - a recent fault, for as long as it said in allowStall;
 *   - a running client awaits a delayed answer, and has not timed out yet;
 *   - a late acquire took the lock where no tombstone could stop it, and its lease still runs.
 */
inline checkNotStuck() {
  n = (stallLeft > 0 || (holder != NOBODY && unprotected[holder] && call[holder].phase == ENDED));
  EACH(i, CALLS) {
    n = n || isValid(i) || (!paused[clientOf(i)] && (asking(i).delayed || releasing(i).delayed))
  }
  EACH(i, CALLS) {
    CHECK(no_stuck_lock, n || call[i].phase != WAITING || paused[clientOf(i)])
  }
}
