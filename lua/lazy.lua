-- lazy stands in for a file, and runs it when something is first read from it.
-- Redis keeps nothing between calls, so each call pays for every function that it defines.

local WAITING = {
  __index = function(proxy, name)
    local contents = proxy.run()
    setmetatable(proxy, { __index = contents })
    return contents[name]
  end,
}

return function(run)
  return setmetatable({ run = run }, WAITING)
end
