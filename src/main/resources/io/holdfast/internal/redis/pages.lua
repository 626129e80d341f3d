-- Included after record.lua. Needs: cursor, whose trail is empty at first. Reads a lock's lists a
-- page at a time, while they may change in between.
local PAGE = 500 -- records
local left = PAGE

-- Tells a record from one that was removed and added again at the back under the same id.
local function markOf(record)
  return record.token or record.ticket
end

-- The trail is the last page. The walk goes on after the last of its records that is still there.
local function resume(list, trail)
  for i = #trail - 1, 1, -2 do
    local record = get(trail[i])
    if record and markOf(record) == trail[i + 1] then
      return record.next
    end
  end
  return list.first
end

-- Visits records until the visitor returns true or the list ends. Returns false if the page ends first.
local function walk(list, visit)
  local field, trail = resume(list, cursor.trail), {}
  cursor.trail = {}
  while field do
    if left == 0 then
      cursor.trail = trail
      return false
    elseif visit(field, get(field)) then
      break
    end
    trail[#trail + 1] = field
    trail[#trail + 1] = markOf(get(field))
    field, left = get(field).next, left - 1
  end
  return true
end
