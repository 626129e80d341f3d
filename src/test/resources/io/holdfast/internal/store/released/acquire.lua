-- Takes a lock, or joins, stays in or leaves its queue. Replies with one of
--   {'granted', token, lastToken, id}
--   {'queued', ticket, retryMillis, ids}     the first and last holder, if the id was queued already
--   {'busy', retryMillis, waiters, holder}   holder as in inspect.lua; absent if none is known
--   {'foreign', ttlMillis}                   the key is not ours; -1 if it never expires
--   {'conflict', permits}                    0 if the name is in use as a lock
-- Publishes 'handed <id> <token> <lastToken> <stamp>' to waiters that it grants the lock to.
local key = KEYS[1]
local counterKey = KEYS[2] -- left out by interop.lua when no grant may be made
local id = ARGV[1] -- <client>:<number>
local limit = tonumber(ARGV[2]) -- 1 exclusive, 0 shared, more: a semaphore's permits
local lease = ARGV[3] -- ms
local fixed = ARGV[4] == '1'
local atLeast = tonumber(ARGV[5]) -- ms
local node, thread = ARGV[6], ARGV[7]
local patience = ARGV[8] -- ms that this client's waiters stay queued; '0' for not joining the queue
local stamp = ARGV[9] -- echoed in a hand-off
local channel = ARGV[10] -- where this client listens; empty if it polls
local beside = ARGV[11] -- only for a downgrade: the id of the exclusive hold

--include clock.lua
--include tokens.lua

if counterKey and atLeast == 0 and redis.call('EXISTS', key) == 0 then
  local token, lastToken = nextTokens(readCounter())
  redis.call('SET', counterKey, string.format('%d', lastToken))
  redis.call('HSET', key, 'mode', 'holdfast/1', 'h:' .. id, cmsgpack.pack({
    deadline = now + lease, token = token, lastToken = lastToken, since = now, limit = limit,
    node = node, thread = thread, fixed = fixed or nil}))
  redis.call('PEXPIRE', key, lease)
  return {'granted', token, lastToken, id}
end

local held, waiting, mine = 'h:' .. id, 'w:' .. id, 's:' .. string.match(id, '^(.*):')
local join = patience ~= '0'

if join and limit <= 1 and not beside then
--include join.lua
end

--include record.lua
--include state.lua
--include lock.lua

if not state then
  return {'foreign', redis.call('PTTL', key)}
end

local function keepSession()
  local session = get(mine) or {waiters = 0, deadline = 0}
  if session.deadline < now then
    session.since = state.ticket + 1
  end
  session.deadline, session.stamp, session.channel = now + patience, stamp, channel
  state.kept = math.max(state.kept, session.deadline)
  put(mine, session)
  return session
end

local function retryMillis()
  return state.soonest and state.soonest - now + 1 or 0
end

local function busy()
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
  return beside and limit == SHARED and state.writer == 'h:' .. beside and not get(state.writer).ended
end

local function decide()
  if get(held) then
    return get(held).ended and busy() or granted()
  end
  if state.bars.size > 0 and get('b:' .. id) then
    return busy()
  end
  if get(waiting) then
    if join and isWaiting(waiting) then
      return {'queued', get(waiting).ticket, retryMillis(), firstAndLast()}
    end
    removeWaiter(waiting)
    handOff()
  end
  if state.holders.size > 0 and state.permits ~= permitsOf(limit) then
    return {'conflict', state.permits or 0}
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

if join and state.queue.size > 0 and get(mine) then
  keepSession()
end
dropExpired()
handOff()
local answer = decide()
save(false)
return answer
