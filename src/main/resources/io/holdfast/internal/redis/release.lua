-- Ends an id's hold or wait, and hands the lock on as acquire.lua does. Replies 1 if the id held
-- the lock and 0 if not, plus 2 if work is left, as in evict.lua; or -1 if the id needs a
-- tombstone but the key is not ours to write to.
local key = KEYS[1]
local counterKey = KEYS[2] -- left out while the slot is half moved
local id = ARGV[1]
local unused = ARGV[2] == '1' -- no caller had the hold, so its minimum hold does not apply
local tombstoneMillis = ARGV[3] -- how long a late acquire of this id is refused; '0' if none can come

local held = 'h:' .. id
local found = redis.pcall('HMGET', key, 'mode', 'state', held)
local heldWithoutTombstone = tombstoneMillis == '0' and found[1] == 'holdfast/1' and found[3]
if heldWithoutTombstone and not found[2] then
  redis.call('DEL', key)
  return 1
end

local mayCreateLock = true
--include clock.lua
--include tokens.lua

if heldWithoutTombstone and counterKey then
  local state, indexMark = cmsgpack.unpack(found[2])
--include unshare.lua
--include pass.lua
end

--include record.lua
--include state.lua
--include lock.lua

if not state then
  return tombstoneMillis == '0' and 0 or -1
end

dropExpired()
dropIfExpired(held)
local holder = get(held)
local wasHeld = holder and not holder.ended
if not holder then
  if get('w:' .. id) then
    removeWaiter('w:' .. id)
  end
elseif holder.floor and holder.floor > now and not unused then
  edit(held).ended = true
  setDeadline(held, holder.floor)
else
  removeHolder(held)
end
if tombstoneMillis ~= '0' and not hasTombstone('b:' .. id) then
  append(state.bars, 'b:' .. id, {deadline = now + tombstoneMillis})
  state.kept = math.max(state.kept, now + tombstoneMillis)
end
handOff()
save(true)
return outcome(wasHeld)
