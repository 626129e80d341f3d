-- Included by release.lua. A shortcut with the same result as the general steps: one of a few live
-- readers or permit holders leaves, at least two stay, and nobody waits. In any other case it writes
-- nothing, and the script goes on. Needs: state, indexMark.
local holders = state.holders
if holders.size > 2 and not (state.writer or indexMark or state.due) and state.soonest >= now
    and state.queue.size + state.bars.size == 0 then
  local holder = cmsgpack.unpack(found[3])
  if not holder.floor then
    -- As unlink() in record.lua, where the first holder's prev is never read.
    local before, after = holders.first ~= held and holder.prev, holder.next
    holders.size = holders.size - 1
--include allow_oom.lua
    if not before then
      holders.first = after
      redis.call('HSET', key, 'state', cmsgpack.pack(state))
    elseif not after then
      local previous = cmsgpack.unpack(redis.call('HGET', key, before))
      previous.next, holders.last = nil, before
      redis.call('HSET', key, 'state', cmsgpack.pack(state), before, cmsgpack.pack(previous))
    else
      local packed = redis.call('HMGET', key, before, after)
      local previous, following = cmsgpack.unpack(packed[1] .. packed[2])
      previous.next, following.prev = after, before
      redis.call('HSET', key, 'state', cmsgpack.pack(state),
        before, cmsgpack.pack(previous), after, cmsgpack.pack(following))
    end
    redis.call('HDEL', key, held)
    return 1
  end
end
