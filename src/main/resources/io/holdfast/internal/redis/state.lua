-- Included after record.lua and clock.lua. Reads a lock. Its hash has these fields:
--
--   mode       'holdfast/1': the format. A key without it is not ours, counts as held, and is never
--              changed. Redisson's read-write lock takes a hash with no field of this name as free.
--   state      the lists holders, queue and bars (the tombstones), each {size, first, last};
--              writer   the exclusive holder's field
--              permits  the latest holder's count, while the holders are those of a semaphore
--              soonest  no holder's deadline is earlier
--              kept     no session's or tombstone's deadline is later
--              ticket   the last one given out
--              due      no entry of the index is earlier; absent if the index is empty
--              A lock that has had one holder and nothing else has no state field.
--              A second map, the index mark, may follow in the same value. It says that every
--              holder is in the index, and due no later than its deadline; or if it has the entry
--              unchecked, every holder before that one. A script that does not keep the index reads
--              and writes back the first map alone, and so removes the mark.
--   h:<id>     a holder: deadline, token, lastToken, since, limit, node, thread;
--              fixed    its lease is not renewed
--              floor    the end of its minimum hold: the lock stays taken, even if released
--              ended    released, but kept until its minimum hold has passed
--   w:<id>     a waiter: ticket, limit, node, thread, and lease if that is a renewed one
--   s:<client> the session that keeps all of one client's waiters alive: deadline, stamp, channel,
--              waiters (their count), since (tickets below this belong to a session that lapsed);
--              interop  the client shares locks with Redisson, as interop.lua describes
--   b:<id>     a tombstone, which refuses a late acquire of a released id: deadline
--   t:..., e:<id>  the index of a lock that has many holders, as deadlines.lua describes
local FORMAT, EXCLUSIVE, SHARED = 'holdfast/1', 1, 0

local function permitsOf(limit)
  return limit > EXCLUSIVE and limit or nil
end

local function sessionField(field)
  return 's:' .. string.match(field, '^.:(.*):')
end

local function isWaiting(field)
  local session = get(sessionField(field))
  return session.deadline >= now and get(field).ticket >= session.since
end

-- The lock's state and its index mark if it has one, or nil if the key is not ours.
local function readState()
  local found = redis.pcall('HMGET', key, 'mode', 'state')
  if found[1] == FORMAT and found[2] then
    return cmsgpack.unpack(found[2])
  end
  local state = {holders = {size = 0}, queue = {size = 0}, bars = {size = 0}, kept = 0, ticket = 0}
  if found[1] == FORMAT then
    local fields = redis.call('HKEYS', key)
    local field = fields[1] == 'mode' and fields[2] or fields[1]
    local holder = get(field)
    state.holders = {size = 1, first = field, last = field}
    state.writer = holder.limit == EXCLUSIVE and field or nil
    state.permits, state.soonest = permitsOf(holder.limit), holder.deadline
  elseif found.err and not string.find(found.err, 'WRONGTYPE', 1, true) then
    redis.call('HMGET', key, 'mode') -- fails again, and the error names it
  elseif redis.call('EXISTS', key) == 1 then
    return nil
  end
  return state
end

local function describe(field)
  local holder = get(field)
  local exclusive = holder.limit == EXCLUSIVE and 1 or 0
  return {string.sub(field, 3), holder.node, holder.thread, holder.since, holder.deadline - now, exclusive}
end
