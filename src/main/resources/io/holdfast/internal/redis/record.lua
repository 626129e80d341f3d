-- Included. Needs: key. A lock's hash seen as records (MessagePack maps) that are read when first
-- needed and written together at the end, and doubly linked lists of such records.
local records, changed = {}, {}

local function get(field)
  local record = records[field]
  if record == nil then
    local packed = redis.call('HGET', key, field)
    record = packed and cmsgpack.unpack(packed)
    records[field] = record
  end
  return record
end

-- Stores a record, or with false deletes it.
local function put(field, record)
  records[field], changed[field] = record, true
end

-- A record that the caller is about to change.
local function edit(field)
  changed[field] = true
  return get(field)
end

local function append(list, field, record)
  record.prev = list.last
  if list.last then
    edit(list.last).next = field
  else
    list.first = field
  end
  list.last, list.size = field, list.size + 1
  put(field, record)
end

-- The first record's prev is never read, so taking it off the list writes no other record.
local function unlink(list, field)
  local record = get(field)
  local before = list.first ~= field and record.prev or nil
  if before then
    edit(before).next = record.next
  else
    list.first = record.next
  end
  if not record.next then
    list.last = before
  elseif before then
    edit(record.next).prev = before
  end
  list.size = list.size - 1
  put(field, false)
end

-- Writes the changed records along with these fields and values, in as few commands as it can.
local function writeRecords(words)
  local deleted = {}
  for field in pairs(changed) do
    if records[field] then
      -- Lua can pass only so many arguments.
      if #words >= 200 then
        redis.call('HSET', key, unpack(words))
        words = {}
      end
      words[#words + 1] = field
      words[#words + 1] = cmsgpack.pack(records[field])
    else
      deleted[#deleted + 1] = field
    end
  end
  if #words > 0 then
    redis.call('HSET', key, unpack(words))
  end
  for _, field in ipairs(deleted) do
    redis.call('HDEL', key, field)
  end
end
