-- Included after tokens.lua and state.lua. The steps that change a lock. Nothing reaches Redis
-- before save(), since a script that fails midway is not rolled back.
--
-- Redis serves nobody else while a script runs, so each does only so much and says if work is left.
local FEW = 32 -- holders; reading this many at an expiry is cheaper than keeping an index
local BATCH = 100 -- holders or tombstones that one script clears, and waiters that it grants to
local DEAD_BATCH = 400 -- dead waiters that it clears

local state, indexMark = readState()
local counter, messages, latest, stateChanged = nil, {}, 0, false
local grantsLeft, deadLeft, stoppedShort = BATCH, DEAD_BATCH, false

if state and not indexMark and state.holders.size > FEW then
  indexMark = {unchecked = state.holders.first}
end

--include deadlines.lua

local function setDeadline(field, deadline)
  edit(field).deadline = deadline
  state.soonest = math.min(state.soonest or deadline, deadline)
  latest = math.max(latest, deadline)
  if indexMark then
    index(field, deadline)
  end
end

-- Once a lease is fixed, its deadline only moves forward. A late or repeated request would otherwise
-- take back an extension that the holder relies on.
local function startTerm(field, lease, fixed, atLeast)
  local holder = edit(field)
  if fixed or not holder.fixed then
    local promised = holder.fixed and holder.deadline or 0
    holder.fixed = fixed or nil
    holder.floor = atLeast > 0 and now + atLeast or holder.floor
    setDeadline(field, math.max(now + lease, holder.floor or 0, promised))
  end
end

local function admits(limit)
  local size = state.holders.size
  return size == 0 or (not state.writer and (limit == SHARED or size < limit and limit > EXCLUSIVE))
end

-- The caller gives the new holder its deadline.
local function addHolder(field, limit, node, thread)
  if not indexMark and state.holders.size >= FEW then
    indexMark = {}
    local other = state.holders.first
    while other do
      index(other, get(other).deadline)
      other = get(other).next
    end
  end
  local token
  token, counter = nextTokens(counter or readCounter())
  local holder = {token = token, lastToken = counter, since = now, limit = limit, node = node, thread = thread}
  append(state.holders, field, holder)
  state.writer = limit == EXCLUSIVE and field or state.writer
  state.permits = permitsOf(limit)
  return holder
end

local function removeHolder(field)
  if indexMark and indexMark.unchecked == field then
    indexMark.unchecked = get(field).next
  end
  unindex(field)
  unlink(state.holders, field)
  if state.holders.size <= FEW / 2 then
    indexMark = nil
  end
  if state.writer == field then
    state.writer = nil
  end
  if state.holders.size == 0 then
    state.permits, state.soonest = nil, nil
  end
end

local function removeWaiter(field)
  unlink(state.queue, field)
  local name = sessionField(field)
  local session = edit(name)
  session.waiters = session.waiters - 1
  if session.waiters == 0 then
    put(name, false)
  end
end

--include expiry.lua

-- Grants the lock to a waiter, for no longer than its session. If the waiter is dead, it then blocks
-- the lock for seconds and not for a whole lease.
local function grantTo(field)
  local id, waiter, session = string.sub(field, 3), get(field), get(sessionField(field))
  local holder = addHolder('h:' .. id, waiter.limit, waiter.node, waiter.thread)
  setDeadline('h:' .. id, waiter.lease and math.min(session.deadline, now + waiter.lease) or session.deadline)
  if session.channel ~= '' then
    local text = string.format('handed %s %d %d %s', id, holder.token, holder.lastToken, session.stamp)
    messages[#messages + 1] = {session.channel, text}
  end
end

-- Grants the lock to the front of the queue for as long as it fits. Without the counter there can be
-- no grant, and the waiters' next heartbeat does it.
local function handOff()
  stoppedShort = false
  while state.queue.first do
    local field = state.queue.first
    local waiter, isAlive = get(field), isWaiting(field)
    if isAlive and not (counterKey and admits(waiter.limit)) then
      return
    elseif (isAlive and grantsLeft or deadLeft) == 0 then
      stoppedShort = true
      return
    elseif isAlive then
      grantsLeft = grantsLeft - 1
      grantTo(field)
    else
      deadLeft = deadLeft - 1
    end
    removeWaiter(field)
  end
end

-- The reply of a script that has ended holds: 1 if it found any, else 0, plus 2 if the client should
-- go on with evict.lua. Dead holders can be left to later calls while they keep nobody out.
local function outcome(found)
  local blocked = mayHaveExpired() and (state.queue.size > 0 or get(state.holders.last).deadline < now)
  return (found and 1 or 0) + ((stoppedShort or blocked) and 2 or 0)
end

local function publish()
  for _, message in ipairs(messages) do
    -- The user may have no right to channels. Waiters then find out by asking.
    redis.pcall('PUBLISH', message[1], message[2])
  end
end

-- Writes the changes. When Redis is out of memory, it does so only with mustSucceed, which an acquire
-- does not ask for.
local function save(mustSucceed)
  if not (next(changed) or stateChanged) then
    return
  end
  local holders = state.holders
  if state.queue.size + state.bars.size == 0 then
    state.kept = 0
    if holders.size == 0 then
      redis.call('DEL', key)
      publish()
      return
    end
  end
  if holders.size == 1 then
    latest = get(holders.first).deadline
    state.soonest = latest
  elseif holders.size > 1 then
    latest = math.max(latest, now + redis.call('PTTL', key))
  end
  local ttl = math.max(holders.size > 0 and latest - now or 0, state.kept - now, 1)
  if mustSucceed then
--include allow_oom.lua
  end
  if counter then
    redis.call('SET', counterKey, string.format('%d', counter))
  end
  writeRecords({'mode', FORMAT, 'state', indexMark and cmsgpack.pack(state, indexMark) or cmsgpack.pack(state)})
  redis.call('PEXPIRE', key, ttl)
  publish()
end
