-- lazy stands in for a file, and runs it when something is first read from it.
-- Redis keeps nothing between calls, so each call pays for every function that it defines.

local waiting = {
  __index = function(stand_in, name)
    setmetatable(stand_in, nil)
    local run_file, file = stand_in[1], stand_in[2]
    for key, value in pairs(run_file(file)) do stand_in[key] = value end
    return stand_in[name]
  end,
}

return function(run_file, file)
  return setmetatable({ run_file, file }, waiting)
end
