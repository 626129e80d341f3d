-- Removes the given holds, publishes 'evicted <id>' to their clients, and hands the lock on as
-- acquire.lua does. Replies 1 if any of them was still there, else 0; plus 2 if work is left,
-- which goes on when the script is run with no ids.
local key = KEYS[1]
local counterKey = KEYS[2] -- left out while the slot is half moved
local channelPrefix = ARGV[1] -- followed by a client, names that client's channel
local firstId = 2 -- the remaining arguments are ids, a batch of them at most

local mayCreateLock = false
--include clock.lua
--include tokens.lua
--include record.lua
--include state.lua
--include lock.lua

if not state then
  return 0
end

dropExpired()
local removed = false
for i = firstId, #ARGV do
  local id = ARGV[i]
  dropIfExpired('h:' .. id)
  if get('h:' .. id) then
    removeHolder('h:' .. id)
    messages[#messages + 1] = {channelPrefix .. string.match(id, '^(.*):'), 'evicted ' .. id}
    removed = true
  end
end
handOff()
save(true)
return outcome(removed)
