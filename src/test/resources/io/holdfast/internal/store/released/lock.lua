-- Included after tokens.lua and state.lua. The steps that change a lock. Nothing reaches Redis
-- before save(), since a script that fails midway is not rolled back.
local state = readState()
local counter, messages, latest, rescanned = nil, {}, 0, false

local function setDeadline(holder, deadline)
  holder.deadline = deadline
  state.soonest = math.min(state.soonest or deadline, deadline)
  latest = math.max(latest, deadline)
end

local function startTerm(field, lease, fixed, atLeast)
  local holder = edit(field)
  if fixed or not holder.fixed then
    holder.fixed = fixed or nil
    holder.floor = atLeast > 0 and now + atLeast or holder.floor
    setDeadline(holder, math.max(now + lease, holder.floor or 0))
  end
end

local function admits(limit)
  local size = state.holders.size
  return size == 0 or (not state.writer and (limit == SHARED or size < limit and limit > EXCLUSIVE))
end

-- The caller gives the new holder its deadline.
local function addHolder(field, limit, node, thread)
  local token
  token, counter = nextTokens(counter or readCounter())
  local holder = {token = token, lastToken = counter, since = now, limit = limit, node = node, thread = thread}
  append(state.holders, field, holder)
  state.writer = limit == EXCLUSIVE and field or state.writer
  state.permits = permitsOf(limit)
  return holder
end

local function removeHolder(field)
  unlink(state.holders, field)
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

local function dropExpired()
  if state.soonest and state.soonest < now then
    state.soonest, rescanned = nil, true
    local field = state.holders.first
    while field do
      local holder = get(field)
      if holder.deadline < now then
        removeHolder(field)
      else
        setDeadline(holder, holder.deadline)
      end
      field = holder.next
    end
  end
  while state.bars.first and get(state.bars.first).deadline < now do
    unlink(state.bars, state.bars.first)
  end
end

-- Grants the lock to the front of the queue for as long as it fits. Such a grant lasts no longer
-- than the waiter's session, so a dead waiter costs seconds and not a lease. Without the counter
-- there can be no grant, and the waiters' next heartbeat does it.
local function handOff()
  while state.queue.first do
    local field = state.queue.first
    local waiter = get(field)
    if isWaiting(field) then
      if not (counterKey and admits(waiter.limit)) then
        return
      end
      local id, session = string.sub(field, 3), get(sessionField(field))
      local holder = addHolder('h:' .. id, waiter.limit, waiter.node, waiter.thread)
      setDeadline(holder, waiter.lease and math.min(session.deadline, now + waiter.lease) or session.deadline)
      if session.channel ~= '' then
        local text = string.format('handed %s %d %d %s', id, holder.token, holder.lastToken, session.stamp)
        messages[#messages + 1] = {session.channel, text}
      end
    end
    removeWaiter(field)
  end
end

local function publish()
  for _, message in ipairs(messages) do
    -- The user may have no right to channels. Waiters then find out by asking.
    redis.pcall('PUBLISH', message[1], message[2])
  end
end

-- A full Redis refuses a script only at its first write, and only if that one can add data. So an
-- acquire is refused, while a script that must succeed begins with a write that cannot.
local function save(mustSucceed)
  if not (next(changed) or rescanned) then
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
    redis.call('PEXPIRE', key, ttl)
  end
  if counter then
    redis.call('SET', counterKey, string.format('%d', counter))
  end
  redis.call('HSET', key, 'mode', FORMAT, 'state', cmsgpack.pack(state))
  writeRecords()
  redis.call('PEXPIRE', key, ttl)
  publish()
end
