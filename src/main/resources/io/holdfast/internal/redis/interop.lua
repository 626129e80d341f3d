-- Included. Runs one of the ordinary scripts on a lock whose name is shared with Redisson.
--
-- Redisson takes the lock's key to mean "held", so our hash stays there only while it has holders.
-- At other times it is renamed to a side key, the waiting room, which keeps its queue and its
-- tombstones. A grant is made only at the lock's key, and only if the ordinary script is given the
-- counter. The hash has the ordinary format, so clients without interop can use the same lock.
local lockKey = KEYS[1]
local counterKey, roomKey, turnKey = KEYS[2], KEYS[3], KEYS[4] -- left out while the slot is half moved
local queueKey = KEYS[5] -- of Redisson's fair lock; left out if it is in another slot
local tokenKey = KEYS[6] -- of Redisson's fenced lock; left out unless tokens are kept in step
-- These follow the ordinary script's arguments.
local sharded = table.remove(ARGV) == '1' -- Redisson may use sharded channels
local tag = table.remove(ARGV) -- the lock's key as Redisson spells it in other keys and channels

local SESSION_MILLIS = 4000 -- no session of waiters lasts longer

local mayCreateLock = true
--include clock.lua
--include tokens.lua
--include redisson.lua

-- The state of the hash at a key, or nil if it is not ours; and a reader of its records.
local function look(key)
--include record.lua
--include state.lua
  return readState(), get, sessionField
end

local function exists(key)
  return redis.call('EXISTS', key) == 1
end

-- Whether a client without interop is queued. It would not find its place in the waiting room. It
-- also shows that the migration is over, so that there is no Redisson to make way for.
local function othersQueueWithoutInterop()
  local state, get, sessionField = look(lockKey)
  local field = state.queue.first
  for _ = 1, math.min(state.queue.size, 32) do
    if not get(sessionField(field)).interop then
      return true
    end
    field = get(field).next
  end
  return false
end

local function markSession(key, id)
  local _, get, sessionField = look(key)
  local field = sessionField('w:' .. id)
  if not get(field).interop then
    get(field).interop = true
    redis.call('HSET', key, field, cmsgpack.pack(get(field)))
  end
end

-- No release of ours will hand the lock to the waiting room, so its first waiter has to poll.
local function promptFirstWaiter(unless)
  local state, get, sessionField = look(roomKey)
  local first = state.queue.first
  local channel = first and first ~= unless and get(sessionField(first)).channel
  if channel and channel ~= '' then
    redis.pcall('PUBLISH', channel, 'ask ' .. string.sub(first, 3))
  end
end

-- Makes the key expire with its last holder, since Redisson waits for the key and tombstones would
-- keep it longer. With many holders, an upper bound saves reading them all: the earlier TTL covers
-- those that the script did not touch, a session covers hand-offs, and the script's own id is read.
local function expireWithHolders(state, get, ttlBefore)
  local last = now + SESSION_MILLIS
  if state.holders.size > 32 then
    local own = get('h:' .. ARGV[1])
    last = math.max(last, now + ttlBefore, own and own.deadline or 0)
  else
    local field = state.holders.first
    while field do
      last, field = math.max(last, get(field).deadline), get(field).next
    end
  end
  redis.call('PEXPIRE', lockKey, string.format('%d', last - now))
end

-- Runs the script. An acquire says if it is a downgrade, and gives its id if it cannot wait.
-- Returns the script's reply and the key at which the hash now is. If that is the waiting room, also
-- returns when to ask again, in ms, and the TTL of Redisson's key if there is one.
local function share(script, isDowngrade, lastAttemptId)
  if not counterKey then
    local reply = script({lockKey}, ARGV)
    wakeRedisson()
    return reply
  end

--include turns.lua

  local before, get = look(lockKey)
  local wasOurs = before and exists(lockKey)
  local key, mayGrant, absence, blind, firstInRoom = lockKey, true, nil, nil, nil
  if wasOurs then
    if exists(roomKey) then
      -- A client without interop took the lock past it. Its waiters join the new queue as they poll.
      redis.call('DEL', roomKey)
    end
    continueTurn(before.holders.first and get(before.holders.first).since or exactNow)
    absence, blind = absenceDue(before.writer and before.holders.size == 1)
    if absence and (isDowngrade or othersQueueWithoutInterop()) then
      absence = nil
    end
    mayGrant = not absence
  else
    local queue = look(roomKey).queue
    local alone = lastAttemptId and (queue.size == 0 or queue.size == 1 and queue.first == 'w:' .. lastAttemptId)
    mayGrant, firstInRoom = before and not staysOut(alone), queue.first
    if not mayGrant then
      key = roomKey
    else
      if tokenKey then
        takeRedissonsToken()
      end
      if exists(roomKey) then
        redis.call('RENAME', roomKey, lockKey)
      end
    end
  end

  local ttlBefore = redis.call('PTTL', lockKey)
  local reply = script({key, mayGrant and counterKey or nil}, ARGV)
  if tokenKey and key == lockKey then
    giveRedissonOurToken()
  end

  local after, getAfter = look(lockKey)
  if key == lockKey and after.holders.size > 0 then
    if after.bars.size > 0 then
      expireWithHolders(after, getAfter, wasOurs and ttlBefore or 0)
    end
    if redis.call('PTTL', lockKey) < ttlBefore - 20 then
      -- A fixed lease or a minimum hold can end with no release to wake Redisson, so all its
      -- waiters must learn the new TTL. Doing that at every hand-off would flood Redis with tries.
      local first = getAfter(after.holders.first)
      if first.fixed or first.ended then
        announceShorterTtl()
      else
        wakeRedisson()
      end
    end
    continueTurn(exactNow)
    saveTurn()
    return reply, lockKey
  end
  if key == lockKey and exists(lockKey) then
    redis.call('RENAME', lockKey, roomKey)
  end
  if wasOurs then
    noteFreed(absence, blind)
    wakeRedisson()
  end
  promptFirstWaiter(firstInRoom)
  local ttl = not before and ttlBefore
  local pause = ttl and noteRedissonHolds(ttl) or 4
  saveTurn()
  return reply, roomKey, pause, ttl
end
