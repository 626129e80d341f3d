-- Included by acquire.lua. A shortcut with the same result as the general steps: a new reader joins
-- a few live readers, and nobody waits. In any other case it writes nothing, and the script goes on.
local FEW = 32 -- as in lock.lua, which keeps an index for more holders
local found = redis.pcall('HMGET', key, 'mode', 'state', held)
if found[1] == 'holdfast/1' and found[2] and not found[3] then
  local state, indexMark = cmsgpack.unpack(found[2])
  local holders = state.holders
  local fewReaders = holders.size > 0 and holders.size < FEW and not (state.writer or state.permits)
  if fewReaders and state.soonest >= now and state.queue.size + state.bars.size == 0
      and not (indexMark or state.due) then
    local before, deadline = holders.last, now + lease
    local last = cmsgpack.unpack(redis.call('HGET', key, before))
    local token, lastToken = nextTokens(readCounter())
    last.next, holders.last, holders.size = held, held, holders.size + 1
    state.soonest = math.min(state.soonest, deadline)
    redis.call('SET', counterKey, string.format('%d', lastToken))
    redis.call('HSET', key, 'state', cmsgpack.pack(state), before, cmsgpack.pack(last), held, cmsgpack.pack({
      deadline = deadline, token = token, lastToken = lastToken, since = now, limit = limit,
      node = node, thread = thread, fixed = fixed or nil, prev = before}))
    if redis.call('PTTL', key) < deadline - now then
      redis.call('PEXPIRE', key, lease)
    end
    return {'granted', token, lastToken, id}
  end
end
