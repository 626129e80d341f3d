-- release.lua for a name that is shared with Redisson, with the further inputs of interop.lua. Also
-- replies -1 if the id may be in a waiting room that is out of reach.
local function release(KEYS, ARGV)
--include release.lua
end

--include interop.lua

local id = ARGV[1]
local function has(field)
  return redis.pcall('HEXISTS', lockKey, field) == 1
end

if not (roomKey or has('h:' .. id) or has('w:' .. id)) then
  return -1
end
return (share(release))
