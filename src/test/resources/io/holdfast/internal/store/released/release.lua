-- Ends an id's hold or wait, and hands the lock on as acquire.lua does. Replies 1 if the id held
-- the lock, 0 if not, and -1 if it should be barred but the key is not ours to write to.
local key = KEYS[1]
local counterKey = KEYS[2] -- left out while the slot is half moved
local id = ARGV[1]
local unused = ARGV[2] == '1' -- no caller had the hold, so its floor does not apply
local bar = ARGV[3] -- ms for which a late acquire of this id is refused; '0' if none can come

local held = 'h:' .. id
local found = redis.pcall('HMGET', key, 'mode', 'state', held)
local isPlainRelease = bar == '0' and found[1] == 'holdfast/1' and found[3]
if isPlainRelease and not found[2] then
  redis.call('DEL', key)
  return 1
end

--include clock.lua
--include tokens.lua

if isPlainRelease and counterKey then
--include pass.lua
end

--include record.lua
--include state.lua
--include lock.lua

if not state then
  return bar == '0' and 0 or -1
end

dropExpired()
local holder = get(held)
local wasHeld = holder and not holder.ended
if not holder then
  if get('w:' .. id) then
    removeWaiter('w:' .. id)
  end
elseif holder.floor and holder.floor > now and not unused then
  edit(held).ended = true
  setDeadline(holder, holder.floor)
else
  removeHolder(held)
end
if bar ~= '0' and not get('b:' .. id) then
  append(state.bars, 'b:' .. id, {deadline = now + bar})
  state.kept = math.max(state.kept, now + bar)
end
handOff()
save(true)
return wasHeld and 1 or 0
