-- Reads a lock, a page at a time: first its holders, then its waiters. Replies with one of
--   {'ours', waiters, holder...}   each holder is {id, node, thread, sinceEpochMillis,
--                                  remainingMillis, 1 if exclusive else 0}
--   {'more', cursor, holder...}    run it again with the cursor; a holder may then come up twice
--   {'foreign', ttlMillis}         the key is not ours; -1 if it never expires
--
-- The pages together show everyone who stayed throughout, and nobody who came after the first page
-- that found someone. So the holders that they show all held the lock at one moment.
local key = KEYS[1]
local cursor = ARGV[1] and cmsgpack.unpack(ARGV[1]) or {trail = {}, waiters = 0, counted = 0}

local mayCreateLock = false
--include clock.lua
--include record.lua
--include state.lua
--include pages.lua

local state = readState()
if not state then
  return {'foreign', redis.call('PTTL', key)}
end

local reply = {'more', 0}

local heldBy = cursor.heldBy or math.huge
local function showHolder(field, holder)
  if holder.since > heldBy then
    return true
  elseif holder.deadline >= now then
    reply[#reply + 1] = describe(field)
    cursor.heldBy = cursor.heldBy or now
  end
end

local function countWaiter(field, waiter)
  if waiter.ticket > cursor.lastTicket then
    return true
  elseif waiter.ticket > cursor.counted and isWaiting(field) then
    cursor.waiters, cursor.counted = cursor.waiters + 1, waiter.ticket
  end
end

if not cursor.lastTicket and walk(state.holders, showHolder) then
  cursor.lastTicket = state.ticket
end
if cursor.lastTicket and walk(state.queue, countWaiter) then
  reply[1], reply[2] = 'ours', cursor.waiters
else
  reply[2] = cmsgpack.pack(cursor)
end
return reply
