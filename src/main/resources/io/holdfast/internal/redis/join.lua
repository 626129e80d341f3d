-- Included by acquire.lua. A shortcut for the busiest case, at half the cost of the general steps
-- and with the same result: a new exclusive waiter joins a queue behind a live exclusive holder. In
-- any other case it writes nothing, and the script goes on.
local found = redis.pcall('HMGET', key, 'mode', 'state', ownSession, held, waiting)
if found[1] == 'holdfast/1' and found[2] and not found[4] and not found[5] then
  local state = cmsgpack.unpack(found[2])
  local queue, deadline = state.queue, now + sessionMillis
  local session = found[3] and cmsgpack.unpack(found[3])
    or {deadline = deadline, waiters = 0, since = state.ticket + 1, stamp = stamp, channel = channel}
  if state.writer and state.soonest >= now and state.bars.size == 0 and queue.last and session.deadline >= now then
    local before = queue.last
    local last = cmsgpack.unpack(redis.call('HGET', key, before))
    last.next, queue.last, queue.size = waiting, waiting, queue.size + 1
    session.deadline, session.stamp, session.channel = deadline, stamp, channel
    session.waiters = session.waiters + 1
    state.ticket, state.kept = math.max(state.ticket + 1, micros), math.max(state.kept, deadline)
    redis.call('HSET', key, 'state', cmsgpack.pack(state), ownSession, cmsgpack.pack(session),
      before, cmsgpack.pack(last), waiting, cmsgpack.pack({
        ticket = state.ticket, limit = limit, node = node, thread = thread, prev = before,
        lease = not fixed and tonumber(lease) or nil}))
    if redis.call('PTTL', key) < deadline - now then
      redis.call('PEXPIRE', key, sessionMillis)
    end
    return {'queued', state.ticket, state.soonest - now + 1}
  end
end
