-- Included before a script's first write. Needs: key. When out of memory, Redis refuses a script only
-- if its first write can add data. This one cannot, and changes nothing, so the rest is let through.
-- PEXPIRE will not do: if a short TTL ends as it is set, later writes make a key that never expires.
redis.call('HDEL', key, 'none')
