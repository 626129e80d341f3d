-- Included after clock.lua. Needs: key, id. Sets holder to that id's hold if it is alive, and
-- isIndexed if it has an entry in the index of deadlines.
local held, holder, isIndexed = 'h:' .. id, nil, nil
do
  local found = redis.pcall('HMGET', key, 'mode', held, 'e:' .. id)
  if found.err and not string.find(found.err, 'WRONGTYPE', 1, true) then
    redis.call('HMGET', key, 'mode') -- fails again, and the error names it
  end
  local record = found[1] == 'holdfast/1' and found[2] and cmsgpack.unpack(found[2])
  holder = record and not record.ended and record.deadline >= now and record
  isIndexed = found[3]
end
