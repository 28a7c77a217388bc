-- keys knows which keys have been used, and what a rule needs to know of an earlier operation.
--
-- A key is known here by its digest, which Go has made of it and its account. SQL has the keys that are
-- committed, and Go looks them up. Redis has the recent ones, each with only a pointer to the record that
-- used it. When such a key comes again, the call asks Go to read that record.
--
-- A receipt is what the rules know of an earlier operation: its type and amount, and for a refund also
-- at, covered, covered_at, force, occurred_at, paid and legs. The receipt of a voided key has only voided.
-- That of a hold has its metadata or, if this call has made the hold, the place of its command.

local keys = {}

-- The look-up has seen every key of the old hash, once its cursor is past the last of them.
local old_matters = not call.as_of or call.as_of < head.keys_old_sequence

-- pointers returns the pointer that Redis has under each of some digests, or false.
function keys.pointers(digests)
  local pointers = redis.call("HMGET", head.keys.young, unpack(digests))
  if old_matters then
    local older = redis.call("HMGET", head.keys.old, unpack(digests))
    for i = 1, #digests do pointers[i] = older[i] or pointers[i] end
  end
  return pointers
end

-- journaled returns the receipt that Go has read from the record which a pointer names. It has lost in
-- place of a type if the record was gone by then, and SQL could not say either.
function keys.journaled(digest, pointer)
  local receipt = call.journaled[digest]
  if receipt and receipt.pointer == pointer then return receipt end
  call.need("journaled", digest)
  call.need("journaled", pointer)
  return { lost = true }
end

-- find_ref returns the receipt of the key that op.ref names, or nil if that is unused, or nil and a refusal.
function keys.find_ref(op)
  local digest = op.ref_digest
  local receipt = call.looked_up("keys", digest)
  if receipt == true then
    -- Go has only said that the key is used, since it did not know that a rule would want more.
    call.need("keys", digest)
    return {}
  end
  if receipt then return receipt end
  local pointer = keys.pointers({ digest })[1]
  if not pointer then return nil end
  receipt = keys.journaled(digest, pointer)
  if receipt.lost then return nil, refuse.with("unavailable", call.ids[draft.command]) end
  return receipt
end

-- original returns the receipt of the operation that op.ref names, which must be of one of some types.
function keys.original(account, op, types)
  local receipt, refusal = keys.find_ref(op)
  if refusal then return nil, refusal end
  if not receipt then return nil, refuse.absent("operation_not_found", account[ID]) end
  if not types[receipt.type or ""] then return nil, refuse.with("operation_not_found", account[ID]) end
  return receipt
end

local texts

-- own returns the text of the key of the command that is being decided. Few rules want it, so ARGV[6] is
-- unpacked only now. That has each command's account, a tab, and its key.
function keys.own()
  texts = texts or cmsgpack.unpack(ARGV[6])
  return string.sub(texts[draft.command], #call.ids[draft.command] + 2)
end

return keys
