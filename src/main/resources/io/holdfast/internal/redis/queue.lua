-- Reads a lock's queue, a page at a time. Replies {cursor, waiter...}, where each waiter is
-- {id, node, thread, limit, lapsesInMillis}. Unless the cursor is empty, run it again with that.
--
-- The pages together show everyone who stayed throughout, once, and nobody who came after the first.
local key = KEYS[1]
local cursor = ARGV[1] and cmsgpack.unpack(ARGV[1]) or {trail = {}, shown = 0}

local mayCreateLock = false
--include clock.lua
--include record.lua
--include state.lua
--include pages.lua

local state, reply = readState(), {''}
if not state then
  return reply
end

local function showWaiter(field, waiter)
  if waiter.ticket > cursor.lastTicket then
    return true
  elseif waiter.ticket > cursor.shown and isWaiting(field) then
    local lapsesIn = get(sessionField(field)).deadline - now
    reply[#reply + 1] = {string.sub(field, 3), waiter.node, waiter.thread, waiter.limit, lapsesIn}
    cursor.shown = waiter.ticket
  end
end

cursor.lastTicket = cursor.lastTicket or state.ticket
if not walk(state.queue, showWaiter) then
  reply[1] = cmsgpack.pack(cursor)
end
return reply
