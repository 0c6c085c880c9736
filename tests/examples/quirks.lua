-- Leans on each thing that differs between two runs of a plain Lua, and folds all that it sees into the score.
local sum = 0
local function note(value)
    for _, byte in utf8.codes(tostring(value)) do sum = (sum * 31 + byte) % 1000000007 end
end

local mixed, weak = {}, setmetatable({}, {__mode = "k"})
local functions = {print, next, math.sin, string.rep, show, coroutine.resume, ipairs({}), utf8.codes(""),
                   getmetatable("").__add}

function tick()
    -- Keys of every type come and go. That also decides when the table grows, and so which border is its length.
    for _ = 1, 6 do
        mixed["key" .. math.random(40)] = math.random(2) == 1 or nil
        mixed[math.random(40)] = math.random(3) > 1 or nil
        note(#mixed)
    end
    mixed[functions[math.random(#functions)]] = math.random(2) == 1 or nil
    mixed[math.random(2) == 1 and {} or coroutine.create(note)] = true
    for key in pairs(mixed) do note(key) end
    mixed[next(mixed)] = nil

    weak[{}] = ("x"):rep(math.random(2000))
    for key in pairs(weak) do note(("%s"):format(key)) end
    note(collectgarbage("count"))

    -- With so many that are equal, Lua's own sort turns to the clock for a pivot.
    local list = {}
    for i = 1, 300 do list[i] = {rank = (i == 1 or i == 150) and 0 or math.random(3), id = i} end
    table.sort(list, function(a, b) return a.rank < b.rank end)
    for i = 1, 300, 30 do note(list[i].id) end

    note(select(2, pcall(function() error("here") end)))
    status(sum, 0, 1)
end
