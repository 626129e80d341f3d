-- The heartbeats of one client's waiters on many locks. Where acquire.lua would do no more than
-- extend the session and the key's TTL, this does the same at less cost. It never grants, and queues
-- no new waiter. A lone waiter whose session has lapsed joins again here: left to acquire.lua, many
-- of those would make every round of heartbeats outlast a session, and so lapse again.
-- Replies with an entry for each key:
--   {'queued', ticket, retryMillis, ids}   as acquire.lua does
--   {'again'}                              send this request to acquire.lua
local sessionMillis = ARGV[1]
local channel = ARGV[2] -- where this client listens; empty if it polls
-- Two more arguments follow for each key: the id, empty if it asks to leave the queue, and the stamp.

local mayCreateLock = false
--include clock.lua

local function isAlive(waiter, session)
  return session.deadline >= now and waiter.ticket >= session.since
end

local function read(key, field)
  return cmsgpack.unpack(redis.call('HGET', key, field))
end

-- Whether handOff() in lock.lua would stop at the first waiter, having done nothing.
local function isFirstBlocked(key, state, waiting, waiter)
  local first = state.queue.first
  if first ~= waiting then
    waiter = read(key, first)
    if not isAlive(waiter, read(key, 's:' .. string.match(first, '^w:(.*):'))) then
      return false
    end
  end
  return state.writer or waiter.limit == 1 or (waiter.limit > 1 and state.holders.size >= waiter.limit)
end

local function heartbeat(key, id, stamp)
  local waiting, ownSession = 'w:' .. id, 's:' .. string.match(id, '^(.*):')
  local found = redis.call('HMGET', key, 'mode', 'state', waiting, ownSession)
  if found[1] ~= 'holdfast/1' or not found[3] then
    return nil
  end
  local state, indexMark = cmsgpack.unpack(found[2])
  local waiter, session = cmsgpack.unpack(found[3] .. found[4])
  local holders = state.holders
  local nothingToClear = holders.size > 0 and state.bars.size == 0
    and state.soonest >= now and (state.due or now) >= now
  local lapsed = not isAlive(waiter, session)
  local mayRejoin = state.queue.size == 1 and state.permits == (waiter.limit > 1 and waiter.limit or nil)
  if not (nothingToClear and (mayRejoin or not lapsed) and isFirstBlocked(key, state, waiting, waiter)) then
    return nil
  end

  local ids
  if lapsed then
    session.since = state.ticket + 1
    state.ticket = math.max(state.ticket + 1, micros)
    waiter.ticket = state.ticket
    redis.call('HSET', key, waiting, cmsgpack.pack(waiter))
  else
    ids = {string.sub(holders.first, 3), holders.size > 1 and string.sub(holders.last, 3) or nil}
  end
  local reply = {'queued', waiter.ticket, state.soonest - now + 1, ids}
  local deadline = now + sessionMillis
  session.deadline, session.stamp, session.channel = deadline, stamp, channel
  state.kept = math.max(state.kept, deadline)
  -- The key outlives its holders. While they outlive every session, its TTL needs no change.
  local ttl
  if state.soonest < state.kept then
    if holders.size == 1 then
      -- As in save(): renew.lua extends a holder without updating the state.
      state.soonest = read(key, holders.first).deadline
    end
    ttl = math.max(holders.size == 1 and state.soonest - now or redis.call('PTTL', key), state.kept - now)
  end
  redis.call('HSET', key, ownSession, cmsgpack.pack(session), 'state',
    indexMark and cmsgpack.pack(state, indexMark) or cmsgpack.pack(state))
  if ttl then
    redis.call('PEXPIRE', key, string.format('%d', ttl))
  end
  return reply
end

local replies, leftToAcquire = {}, {}
for i, key in ipairs(KEYS) do
  local id, ok, reply = ARGV[2 * i + 1], false, nil
  -- A request must not overtake an earlier one on the same lock.
  if id ~= '' and not leftToAcquire[key] then
    -- An error, such as a key of the wrong type, must not fail the others. acquire.lua reports it.
    ok, reply = pcall(heartbeat, key, id, ARGV[2 * i + 2])
  end
  leftToAcquire[key] = not (ok and reply)
  replies[i] = ok and reply or {'again'}
end
return replies
