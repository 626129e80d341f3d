-- Included after clock.lua. Needs: key, id. Sets holder to that id's hold if it is alive.
local held, holder = 'h:' .. id, nil
do
  local found = redis.pcall('HMGET', key, 'mode', held)
  if found.err and not string.find(found.err, 'WRONGTYPE', 1, true) then
    error(found)
  end
  local record = found[1] == 'holdfast/1' and found[2] and cmsgpack.unpack(found[2])
  holder = record and not record.ended and record.deadline >= now and record
end
