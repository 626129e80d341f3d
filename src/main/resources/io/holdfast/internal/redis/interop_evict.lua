-- evict.lua for a name that is shared with Redisson, with the further inputs of interop.lua.
local function evict(KEYS, ARGV)
--include evict.lua
end

--include interop.lua

return (share(evict))
