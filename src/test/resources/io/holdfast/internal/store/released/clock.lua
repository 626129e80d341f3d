-- Included. Redis's clock, which is the only one that deadlines and tokens use. A deadline is the
-- last millisecond in which something is alive, as for a key's own expiry.
local time = redis.call('TIME')
local micros = time[1] * 1000000 + time[2]
local now = math.floor(micros / 1000)
