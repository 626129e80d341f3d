-- Included by interop.lua, after redisson.lua. Decides whose turn it is. Holdfast hands a lock
-- straight to its next waiter, so Redisson would never find it free unless Holdfast stayed out.
--
-- The turn key holds this record, and expires a second after the last call:
--   began    when Holdfast's turn began; later, if the lock has been free in between
--   freed    since when the lock has been free during that turn
--   outUntil Holdfast stays out until then
--   blind    it does so with no waiter in sight, in case a spin lock is polling
--   expiry, moved, period   of Redisson's key: when it expires, when that last changed, and how long
--            before that it had changed
local SHORT_TURN = 20 -- ms, if Redisson is known to wait
local LONG_TURN = 1000 -- ms, if not
local LONGEST_ABSENCE = 140 -- ms; a spin lock polls every 128 ms by default

local exactNow = micros / 1000
local packedTurn = redis.call('GET', turnKey)
local turn = packedTurn and cmsgpack.unpack(packedTurn) or {}

-- Notes that Holdfast has the lock. Time in which the lock was free shortens the turn, in the ratio
-- of LONG_TURN to LONGEST_ABSENCE. So Holdfast never has to stay out of a lock that is often free.
-- If Redisson is still waiting, the gap may have been too short for it to get in. The gap is then
-- left out of the turn's length, but does not shorten it further.
local function continueTurn(began)
  turn.began = turn.began or began
  if turn.freed then
    local credit = (exactNow - turn.freed) * (redissonWaits() and 1 or LONG_TURN / LONGEST_ABSENCE)
    turn.began, turn.freed = math.min(turn.began + credit, exactNow), nil
  end
end

-- How long to stay out once the present holders are done, or nil; and the value for turn.blind.
-- Readers are held back only for a known waiter, since the present ones may stay for long.
local function absenceDue(exclusive)
  local length = exactNow - turn.began
  if length >= SHORT_TURN and redissonWaits() then
    return math.min(length, LONGEST_ABSENCE), false
  elseif length >= LONG_TURN and exclusive then
    return LONGEST_ABSENCE, true
  end
end

local function noteFreed(absence, blind)
  if absence then
    turn.began, turn.outUntil, turn.blind = nil, exactNow + absence, blind
  else
    turn.freed = exactNow
  end
end

-- Whether to leave the free lock to Redisson. A caller that cannot wait is not refused on a guess.
local function staysOut(cannotWait)
  if not turn.outUntil or turn.outUntil <= exactNow then
    return false
  end
  return (turn.blind and not cannotWait) or redissonWaits()
end

-- Redisson has the lock. Returns when to ask again, in ms. Its fair and spin locks announce no
-- release that we could hear, so the pace follows how often its key changes hands.
local function noteRedissonHolds(ttl)
  turn.began, turn.freed = nil, nil
  if turn.blind then
    turn.outUntil = nil
  end
  local expiry = ttl < 0 and ttl or now + ttl
  if not turn.expiry or math.abs(expiry - turn.expiry) > 5 then
    turn.expiry, turn.moved, turn.period = expiry, now, turn.moved and now - turn.moved or 5000
  end
  local pause = math.floor(math.max(turn.period, now - turn.moved) / 250)
  return math.min(pause, 40) + 1 + micros % 3
end

local function saveTurn()
  -- A full Redis must not fail a release over this.
  redis.pcall('SET', turnKey, cmsgpack.pack(turn), 'PX', 1000)
end
