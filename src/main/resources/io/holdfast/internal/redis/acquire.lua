-- Takes a lock, or joins, stays in or leaves its queue. Replies with one of
--   {'granted', token, lastToken, id}
--   {'queued', ticket, retryMillis, ids}     the first and last holder, if the id was queued already;
--                                            retryMillis is 0 if the script left work undone
--   {'busy', retryMillis, waiters, holder}   holder as in inspect.lua; absent if none is known
--   {'foreign', ttlMillis}                   the key is not ours; -1 if it never expires
--   {'conflict', permits}                    0 if the name is in use as a lock
--   {'again'}                                more has to be cleared first, so send the request again
-- Publishes 'handed <id> <token> <lastToken> <stamp>' to waiters that it grants the lock to.
local key = KEYS[1]
local counterKey = KEYS[2] -- left out by interop.lua when no grant may be made
local id = ARGV[1] -- <client>:<number>
local limit = tonumber(ARGV[2]) -- 1 exclusive, 0 shared, more: a semaphore's permits
local lease = ARGV[3] -- ms
local fixed = ARGV[4] == '1'
local atLeast = tonumber(ARGV[5]) -- ms
local node, thread = ARGV[6], ARGV[7]
local sessionMillis = ARGV[8] -- how long this client's waiters stay queued; '0' for not joining
local stamp = ARGV[9] -- echoed in a hand-off
local channel = ARGV[10] -- where this client listens; empty if it polls
local downgradeOf = ARGV[11] -- only for a downgrade: the id of the exclusive hold
local mixesCounts = ARGV[12] -- only for a semaphore that may join holders with another count

-- A multi-lock sends the requests for its members together. All but the first give the previous
-- member's key as a third key, and its id in place of downgradeOf, so that they are granted in order.
if KEYS[3] then
  if type(redis.pcall('HGET', KEYS[3], 'h:' .. downgradeOf)) ~= 'string' then
    return {'busy', 0, 0}
  end
  downgradeOf = nil
end

local mayCreateLock = true
--include clock.lua
--include tokens.lua

-- The usual case: there is no key, so nobody holds the lock or waits for it.
if counterKey and atLeast == 0 and redis.call('EXISTS', key) == 0 then
  local token, lastToken = nextTokens(readCounter())
  redis.call('SET', counterKey, string.format('%d', lastToken))
  redis.call('HSET', key, 'mode', 'holdfast/1', 'h:' .. id, cmsgpack.pack({
    deadline = now + lease, token = token, lastToken = lastToken, since = now, limit = limit,
    node = node, thread = thread, fixed = fixed or nil}))
  redis.call('PEXPIRE', key, lease)
  return {'granted', token, lastToken, id}
end

local held, waiting, ownSession = 'h:' .. id, 'w:' .. id, 's:' .. string.match(id, '^(.*):')
local join = sessionMillis ~= '0'

if join and limit == 1 then
--include join.lua
elseif limit == 0 and counterKey and atLeast == 0 then
--include share.lua
end

--include record.lua
--include state.lua
--include lock.lua

if not state then
  return {'foreign', redis.call('PTTL', key)}
end

local function keepSession()
  local session = get(ownSession) or {waiters = 0, deadline = 0}
  if session.deadline < now then
    session.since = state.ticket + 1
  end
  session.deadline, session.stamp, session.channel = now + sessionMillis, stamp, channel
  state.kept = math.max(state.kept, session.deadline)
  put(ownSession, session)
  return session
end

-- Whether the work that this script left undone could yet make room.
local function isUnfinished()
  return stoppedShort or mayHaveExpired()
end

local function retryMillis()
  return not isUnfinished() and state.soonest and state.soonest - now + 1 or 0
end

local function busy()
  if isUnfinished() then
    return {'again'}
  end
  local field = state.writer or state.holders.first
  return {'busy', retryMillis(), state.queue.size, field and describe(field)}
end

local function firstAndLast()
  local first, last = state.holders.first, state.holders.last
  return {first and string.sub(first, 3), last ~= first and string.sub(last, 3) or nil}
end

local function granted()
  startTerm(held, tonumber(lease), fixed, atLeast)
  return {'granted', get(held).token, get(held).lastToken, id}
end

local function isDowngrade()
  local writer = downgradeOf and limit == SHARED and state.writer == 'h:' .. downgradeOf and get(state.writer)
  return writer and not writer.ended and writer.deadline >= now
end

local function differsFrom(permits)
  return permits ~= permitsOf(limit) and not (mixesCounts and permits and permitsOf(limit))
end

local function isOtherKind()
  if state.holders.size > 0 then
    return differsFrom(state.permits)
  end
  return stoppedShort and differsFrom(permitsOf(get(state.queue.first).limit))
end

local function decide()
  if get(held) then
    return get(held).ended and busy() or granted()
  end
  if hasTombstone('b:' .. id) then
    return busy()
  end
  if get(waiting) then
    if join and isWaiting(waiting) then
      return {'queued', get(waiting).ticket, retryMillis(), firstAndLast()}
    elseif not join and isUnfinished() then
      -- Its turn may have come, so it must not lose its place yet.
      return {'again'}
    end
    removeWaiter(waiting)
    handOff()
  end
  if isOtherKind() then
    return isUnfinished() and {'again'} or {'conflict', state.permits or 0}
  end
  if counterKey and ((state.queue.size == 0 and admits(limit)) or isDowngrade()) then
    addHolder(held, limit, node, thread)
    return granted()
  end
  if not join then
    return busy()
  end
  local session = keepSession()
  session.waiters = session.waiters + 1
  state.ticket = math.max(state.ticket + 1, micros)
  append(state.queue, waiting, {
    ticket = state.ticket, limit = limit, node = node, thread = thread,
    lease = not fixed and tonumber(lease) or nil})
  return {'queued', state.ticket, retryMillis()}
end

if join and state.queue.size > 0 and get(ownSession) then
  keepSession()
end
dropExpired()
dropIfExpired(held)
handOff()
local answer = decide()
save(false)
return answer
