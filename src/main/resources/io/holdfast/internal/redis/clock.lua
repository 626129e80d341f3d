-- Included. Needs: mayCreateLock. Redis's clock, which is the only one that deadlines and tokens
-- use. A deadline is the last millisecond in which something is alive, as for a key's own expiry.
local time = redis.pcall('TIME')
local micros, clockError = time[1] and time[1] * 1000000 + time[2], 0 -- it may be this far behind
if not micros then
--include expiry_clock.lua
end
local now = micros and math.floor(micros / 1000)
