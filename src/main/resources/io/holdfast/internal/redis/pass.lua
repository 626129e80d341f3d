-- Included by release.lua. A shortcut for the busiest case, at half the cost of the general steps
-- in lock.lua and with the same result: a lone exclusive holder releases, and a live exclusive
-- waiter is next. In any other case it writes nothing, and the script goes on. Needs: state.
local queue, waiting = state.queue, state.queue.first
if waiting and state.writer == held and state.holders.size == 1 and state.bars.size == 0 then
  local nextId, client = string.match(waiting, '^w:((.*):.*)')
  local nextHolder, theirs = 'h:' .. nextId, 's:' .. client
  local packed = redis.call('HMGET', key, waiting, theirs)
  local holder, waiter, session = cmsgpack.unpack(found[3] .. packed[1] .. packed[2])
  local isWaiting = session.deadline >= now and waiter.ticket >= session.since
  if holder.deadline >= now and not holder.floor and isWaiting and waiter.limit == 1 then
    local token, lastToken = nextTokens(readCounter())
    local deadline = waiter.lease and math.min(session.deadline, now + waiter.lease) or session.deadline
    state.writer, state.soonest = nextHolder, deadline
    state.holders.first, state.holders.last = nextHolder, nextHolder
    queue.first, queue.size = waiter.next, queue.size - 1
    if queue.size == 0 then
      queue.last, state.kept = nil, 0
    end
--include allow_oom.lua
    redis.call('SET', counterKey, string.format('%d', lastToken))
    redis.call('HSET', key, 'state', cmsgpack.pack(state), nextHolder, cmsgpack.pack({
      deadline = deadline, token = token, lastToken = lastToken, since = now, limit = 1,
      node = waiter.node, thread = waiter.thread}))
    if session.waiters == 1 then
      redis.call('HDEL', key, held, waiting, theirs)
    else
      session.waiters = session.waiters - 1
      redis.call('HDEL', key, held, waiting)
      redis.call('HSET', key, theirs, cmsgpack.pack(session))
    end
    redis.call('PEXPIRE', key, string.format('%d', math.max(deadline - now, state.kept - now, 1)))
    if session.channel ~= '' then
      local text = string.format('handed %s %d %d %s', nextId, token, lastToken, session.stamp)
      redis.pcall('PUBLISH', session.channel, text)
    end
    return 1
  end
end
