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

local PAGE = 500 -- records

local mayCreateLock = false
--include clock.lua
--include record.lua
--include state.lua

local state = readState()
if not state then
  return {'foreign', redis.call('PTTL', key)}
end

local reply, left = {'more', 0}, PAGE

-- Tells a record from one that was removed and added again at the back under the same id.
local function markOf(record)
  return record.token or record.ticket
end

-- The trail is the last page. The walk goes on after the last of its records that is still there.
local function resume(list, trail)
  for i = #trail - 1, 1, -2 do
    local record = get(trail[i])
    if record and markOf(record) == trail[i + 1] then
      return record.next
    end
  end
  return list.first
end

-- Visits records until the visitor returns true or the list ends. Returns false if the page ends first.
local function walk(list, visit)
  local field, trail = resume(list, cursor.trail), {}
  cursor.trail = {}
  while field do
    if left == 0 then
      cursor.trail = trail
      return false
    elseif visit(field, get(field)) then
      break
    end
    trail[#trail + 1] = field
    trail[#trail + 1] = markOf(get(field))
    field, left = get(field).next, left - 1
  end
  return true
end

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
