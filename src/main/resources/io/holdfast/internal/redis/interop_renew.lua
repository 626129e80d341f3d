-- renew.lua for a name that is shared with Redisson, with the further inputs of interop.lua.
local function renew(KEYS, ARGV)
--include renew.lua
end

--include interop.lua

return (share(renew))
