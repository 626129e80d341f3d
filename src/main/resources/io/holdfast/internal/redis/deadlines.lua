-- Included by lock.lua. Needs: state. An index of holders by deadline, whose operations cost the
-- same however many there are. It is a trie over the 14 decimal digits of a deadline:
--
--   t:<0 to 13 digits>  the set of digits that can come next
--   t:<14 digits>       the list of entries that are due in that millisecond
--   e:<id>              a holder's entry: due
--
-- No holder's record refers to it. Scripts that do not know of it therefore cannot break it. They
-- only leave entries that are missing or out of date, which expiry.lua puts right.
local ROOT = 't:'
local LEAF_LENGTH = #ROOT + 14

local function leafOf(due)
  return string.format('t:%014d', due)
end

local function parentOf(node)
  return string.sub(node, 1, -2), string.sub(node, -1)
end

local function entryOf(field)
  return 'e' .. string.sub(field, 2)
end

local function unindex(field)
  local entry = state.due and get(entryOf(field))
  if not entry then
    return
  end
  local node, digit = leafOf(entry.due), nil
  unlink(edit(node), entryOf(field))
  local isEmpty = get(node).size == 0
  while isEmpty do
    put(node, false)
    if node == ROOT then
      state.due = nil
      return
    end
    node, digit = parentOf(node)
    edit(node)[digit] = nil
    isEmpty = not next(get(node))
  end
end

local function index(field, due)
  local entry = get(entryOf(field))
  if entry and entry.due == due then
    return
  end
  unindex(field)
  local node, digit = leafOf(due), nil
  local found = get(node)
  put(node, found or {size = 0})
  append(get(node), entryOf(field), {due = due})
  while not found and node ~= ROOT do
    node, digit = parentOf(node)
    found = get(node)
    put(node, found or {})
    get(node)[digit] = true
  end
  state.due = math.min(state.due or due, due)
end

-- Raises state.due to the earliest entry, and returns the field of its holder if that time is past.
local function nextDue()
  if not state.due or state.due >= now then
    return nil
  end
  -- No entry is earlier, so the earliest is under the longest part of this path that exists.
  local node = leafOf(state.due)
  while not get(node) and node ~= ROOT do
    node = parentOf(node)
  end
  while #node < LEAF_LENGTH do
    local least = '9'
    for digit in pairs(get(node)) do
      least = digit < least and digit or least
    end
    node = node .. least
  end
  state.due, stateChanged = tonumber(string.sub(node, #ROOT + 1)), true
  return state.due < now and 'h' .. string.sub(get(node).first, 2) or nil
end
