-- Included by lock.lua. Clears holders and tombstones that have expired, a batch of each at most.

-- Whether a holder that has expired may still be on the list.
local function mayHaveExpired()
  return state.soonest and state.soonest < now
end

local function dropIfExpired(field)
  if mayHaveExpired() and get(field) and get(field).deadline < now then
    removeHolder(field)
  end
end

local function dropOrIndex(field)
  local holder = get(field)
  if holder and holder.deadline < now then
    removeHolder(field)
  elseif holder and indexMark then
    index(field, holder.deadline)
  else
    unindex(field)
  end
end

local function dropDue()
  local field = nextDue()
  for _ = 1, BATCH do
    if not field then
      return
    end
    dropOrIndex(field)
    field = nextDue()
  end
end

-- Goes on through the holders that a script without the index may have added or changed.
local function checkUnchecked()
  for _ = 1, BATCH do
    local field = indexMark and indexMark.unchecked
    if not field then
      return
    end
    indexMark.unchecked = get(field).next
    dropOrIndex(field)
  end
end

local function checkAll()
  local field, soonest = state.holders.first, nil
  while field do
    local holder = get(field)
    if holder.deadline < now then
      removeHolder(field)
    else
      soonest = math.min(soonest or holder.deadline, holder.deadline)
    end
    field = holder.next
  end
  state.soonest = soonest
end

local function dropExpired()
  dropDue()
  if mayHaveExpired() then
    stateChanged = true
    checkUnchecked()
    if not indexMark then
      checkAll()
    elseif not indexMark.unchecked then
      state.soonest = state.due
    end
  end
  for _ = 1, BATCH do
    if not state.bars.first or get(state.bars.first).deadline >= now then
      return
    end
    unlink(state.bars, state.bars.first)
  end
end

local function hasTombstone(field)
  local tombstone = state.bars.size > 0 and get(field)
  if tombstone and tombstone.deadline < now then
    unlink(state.bars, field)
    return false
  end
  return tombstone and true
end
