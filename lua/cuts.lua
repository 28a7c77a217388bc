-- cuts revokes money that comes back to a grant which no longer has a right to it.
--
-- A credit's claim says whether its grant is revoked. An allowance's grant has no claim, so the account's
-- rare figure "cuts" lists those that a change of plan or a revocation has cut, the oldest first:
--
--   grant          its name
--   excess         how much more has been taken of it than its plan now gives
--   revoked_up_to  what its plan gave when the whole grant was revoked
--   is_revoked     that its plan gives no more than that, so that the revocation stands

local cuts = {}

local none = {}

-- An account remembers so many. What comes back to an earlier one is treated like that of any ended period.
local most_cuts = 16

-- find returns the cut of a grant, or nil.
function cuts.find(account, name)
  for _, cut in ipairs((account[RARE] or none).cuts or none) do
    if cut.grant == name then return cut end
  end
end

-- open returns the cut of a grant, which it makes if need be. Call tidy after changing it.
function cuts.open(account, name)
  local cut = cuts.find(account, name)
  if cut then return cut end
  local rare = rows.rare(account)
  cut = { grant = name }
  rare.cuts = rare.cuts or {}
  table.insert(rare.cuts, cut)
  return cut
end

-- tidy forgets the cuts that have no effect any more, and the oldest if there are too many.
function cuts.tidy(account)
  local kept = {}
  for _, cut in ipairs(account[RARE].cuts) do
    if cut.excess or cut.revoked_up_to then kept[#kept + 1] = cut end
  end
  if #kept > most_cuts then table.remove(kept, 1) end
  account[RARE].cuts = kept[1] and kept
end

-- set_aside pins an amount of a listed grant until its revocation is written, so that nothing draws on it.
-- Until then history still counts it as the grant's, which is what leaving is for; see parts.lua.
function cuts.set_aside(account, grant, amount)
  grant[REMAINING] = grant[REMAINING] - amount
  grant.leaving = (grant.leaving or 0) + amount
  grants.pin(account, amount)
end

-- revoke_after has the account's next entry followed by a revocation of pinned money.
function cuts.revoke_after(account, name, amount, excess)
  table.insert(parts.sequel(account).lapses, { grant = name, amount = amount, excess = excess, is_revoked = true })
end

-- withhold takes what is revoked of an amount that has come back to an allowance's grant, and returns the
-- rest. The amount is already in the grant or, if that has ended, pinned.
function cuts.withhold(account, name, amount)
  local cut = cuts.find(account, name)
  if not cut then return amount end
  local excess = math.min(amount, cut.excess or 0)
  local revoked = cut.is_revoked and amount or excess
  if revoked == 0 then return amount end
  cut.excess = (cut.excess or 0) > excess and cut.excess - excess or nil
  cuts.tidy(account)

  local grant = grants.find(account, name)
  if grant then cuts.set_aside(account, grant, revoked) end
  cuts.revoke_after(account, name, revoked, excess)
  return amount - revoked
end

-- write makes the entry of a revocation of pinned money, which has a grant, an amount and an excess.
-- The excess was never the grant's by its plan, so it no longer counts as given.
function cuts.write(account, revocation)
  local name, amount = revocation.grant, revocation.amount
  local grant = grants.find(account, name)
  if grant then
    -- A grant is stored as a list, so it must not keep a named field.
    grant.leaving = grant.leaving > amount and grant.leaving - amount or nil
    grant[GIVEN] = grant[GIVEN] - revocation.excess
    parts.state_terms(account, grant)
  end
  grants.pin(account, -amount)
  parts.note(account, name, amount, 0)
  entries.write_own(account, REVOCATION, -amount, { key = "§revocation/" .. name, ref = name })
end

return cuts
