-- lazy stands in for a file, and runs it when something is first read from it.
-- Redis keeps nothing between calls, so each call pays for every function that it defines.

local waiting = {
  __index = function(stand_in, name)
    setmetatable(stand_in, nil)
    for key, value in pairs(stand_in.run()) do stand_in[key] = value end
    return stand_in[name]
  end,
}

return function(run)
  return setmetatable({ run = run }, waiting)
end
