-- Included after clock.lua. Needs: counterKey.

-- The highest token given out in this slot, or nil if that is not known.
local function readCounter()
  local found = redis.pcall('GET', counterKey)
  if type(found) == 'table' and not string.find(found.err, 'WRONGTYPE', 1, true) then
    redis.call('GET', counterKey) -- fails again, and the error names it
  end
  local counter = tonumber(found)
  return counter and counter < 2 ^ 53 - 1 and math.floor(counter) or nil
end

-- The first and last token of a new grant; the last becomes the counter. The block is made of
-- microseconds that have already passed, so no token runs ahead of the clock, and the clock alone
-- is enough to go on from once the counter is lost, or replaced by a number that cannot be ours.
-- Where the clock has only whole milliseconds, the token is then the last microsecond of the present
-- one, so that it is above any that was given out earlier in that millisecond.
local function nextTokens(counter)
  if not counter or counter < micros / 2 then
    return micros + clockError, micros + clockError
  end
  local first = math.max(counter + 1, micros - 999)
  return first, math.max(first, micros)
end
