-- Reads a lock. Replies with one of
--   {'ours', waiters, holder...}   each holder is {id, node, thread, sinceEpochMillis,
--                                  remainingMillis, 1 if exclusive else 0}
--   {'foreign', ttlMillis}         the key is not ours; -1 if it never expires
local key = KEYS[1]

--include clock.lua
--include record.lua
--include state.lua

local state = readState()
if not state then
  return {'foreign', redis.call('PTTL', key)}
end

local reply = {'ours', 0}
local field = state.holders.first
while field do
  if get(field).deadline >= now then
    reply[#reply + 1] = describe(field)
  end
  field = get(field).next
end
field = state.queue.first
while field do
  if isWaiting(field) then
    reply[2] = reply[2] + 1
  end
  field = get(field).next
end
return reply
