-- Describes all that is alive in a lock, in the words of LockDump.java. Fails if the hash is not
-- well formed. It shares no code with the scripts that it checks.
local key, counterKey, now = KEYS[1], KEYS[2], tonumber(ARGV[1])
local expiry = tonumber(redis.call('GET', 'expiry:' .. key)) -- as harness.lua keeps it
local lines, records, listed = {}, {}, {}

local function add(format, ...)
  lines[#lines + 1] = string.format(format, ...)
end

local fields = (not expiry or expiry >= now) and redis.call('HGETALL', key) or {}
for i = 1, #fields, 2 do
  if fields[i] ~= 'mode' then
    records[fields[i]] = cmsgpack.unpack(fields[i + 1])
  end
end
local only = next(records)
local state = records.state
  or {holders = {size = only and 1 or 0, first = only, last = only}, queue = {size = 0}, bars = {size = 0}}

local function walk(list, visit)
  local field, last, size = list.first, nil, 0
  while field do
    assert(not last or records[field].prev == last, 'a wrong link to the previous record')
    visit(string.sub(field, 3), records[field])
    listed[field], last, size, field = true, field, size + 1, records[field].next
  end
  assert(size == list.size and last == list.last, 'a wrong size or end of a list')
end

local function isAlive(record)
  assert(record.deadline < now or record.deadline <= expiry, 'the key expires too early')
  return record.deadline >= now
end

walk(state.holders, function(id, h)
  if isAlive(h) then
    add('holder %s limit %d deadline %d tokens %d-%d since %d owner %s/%s fixed %s minimum %d released %s',
      id, h.limit, h.deadline, h.token, h.lastToken, h.since, h.node, h.thread,
      tostring(h.fixed or false), h.floor or 0, tostring(h.ended or false))
  end
end)

local waiters = {}
walk(state.queue, function(id, w)
  local field = 's:' .. string.match(id, '^(.*):')
  local s = records[field]
  waiters[field], listed[field] = (waiters[field] or 0) + 1, true
  if isAlive(s) and w.ticket >= s.since then
    add('waiter %s ticket %d limit %d owner %s/%s lease %d session %d stamp %s push %s',
      id, w.ticket, w.limit, w.node, w.thread, w.lease or 0, s.deadline, s.stamp, tostring(s.channel ~= ''))
  end
end)
for field, count in pairs(waiters) do
  assert(records[field].waiters == count, 'a session miscounts its waiters')
end

walk(state.bars, function(id, tombstone)
  if isAlive(tombstone) then
    add('tombstone %s deadline %d', id, tombstone.deadline)
  end
end)

for field in pairs(records) do
  assert(listed[field] or not string.find(field, '^[hwsb]:'), 'a record is on no list')
end
add('counter %s', redis.call('GET', counterKey) or '0')
return lines
