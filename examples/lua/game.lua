-- Moonwatch: one or two ships keep waves of raiders off the moon. A ship fires at the nearest raider in range.
--
-- The program calls tick(sticks) 60 times a second, with an {x, y} for each seat, or false if it is empty.
-- The script answers with show(shape, x, y, radius, angle, color) for each thing in a field of 160 by 86, and
-- with status(score, wave, health, banner). Nothing here knows of rewinding, files or the network.

local WIDTH, HEIGHT = 160, 86
local MOON_HEALTH, RANGE, RELOAD = 10, 30, 13
local SHIP_COLORS = {0x5fe0ffff, 0x9dff8aff}
local random, cos, sin, TURN = math.random, math.cos, math.sin, 2 * math.pi

local things, ships = {}, {}
local moon, score, wave, banner

local function between(low, high) return low + (high - low) * random() end
local function distance(a, b) return math.sqrt((a.x - b.x) ^ 2 + (a.y - b.y) ^ 2) end
local function bearing(from, to) return math.atan(to.y - from.y, to.x - from.x) end
local function faded(color, opacity) return color & ~0xff | math.floor(255 * opacity) end

-- A thing is a table, and its life is a coroutine that yields once a tick. It is gone when that returns.

local Thing = {angle = 0}
Thing.__index = Thing

local function spawn(thing, life)
    thing.life = coroutine.create(life)
    things[#things + 1] = setmetatable(thing, Thing)
    return thing
end

local function wait(ticks)
    for _ = 1, ticks do coroutine.yield() end
end

function Thing:fly(angle, speed)
    self.x, self.y = self.x + speed * cos(angle), self.y + speed * sin(angle)
    coroutine.yield()
end

function Thing:nearest_raider(reach)
    local nearest
    for _, other in ipairs(things.raiders) do
        local gap = distance(self, other) - other.radius
        if gap < reach and not other.is_gone then nearest, reach = other, gap end
    end
    return nearest
end

function Thing:burst(count)
    local color, size = self.color, self.radius
    spawn({shape = "ring", x = self.x, y = self.y, radius = size, color = color}, function(ring)
        for age = 1, 20 do
            ring.radius, ring.color = size + age * count / 40, faded(color, 1 - age / 20)
            wait(1)
        end
    end)
    for _ = 1, math.min(count, 600 - #things) do
        local angle, speed, span = between(0, TURN), between(0.2, 0.9), random(18, 40)
        spawn({shape = "spark", x = self.x, y = self.y, radius = 1, angle = angle, color = color}, function(spark)
            for left = span, 1, -1 do
                spark.color = faded(color, left / span)
                spark:fly(angle, speed * left / span)
            end
        end)
    end
end

-- Raiders.

local raiders = {
    rock = {radius = 2.2, health = 2, points = 10, color = 0xffa94dff},
    dart = {radius = 1.6, health = 1, points = 25, color = 0xff5f8fff},
    hive = {radius = 4.2, health = 14, points = 150, color = 0xc08bffff},
}

local function launch(shape, x, y)
    local raider = {shape = shape, x = x, y = y}
    for key, value in pairs(raiders[shape]) do raider[key] = value end
    spawn(raider, raider.behave)
end

-- Tumbles inwards on a spiral.
function raiders.rock:behave()
    local swerve, spin = between(-0.8, 0.8), between(-0.05, 0.05)
    while true do
        self.angle = self.angle + spin
        self:fly(bearing(self, moon) + swerve, 0.2 + 0.01 * wave)
    end
end

-- Takes aim, and dashes, to the left and the right by turns.
function raiders.dart:behave()
    local side = random(2) == 1 and 0.7 or -0.7
    while true do
        self.angle, side = bearing(self, moon) + side, -side
        wait(28)
        for left = 24, 1, -1 do self:fly(self.angle, left / 20) end
    end
end

-- Circles closer, and lets out darts.
function raiders.hive:behave()
    while true do
        for _ = 1, 110 do
            self.angle = self.angle + 0.02
            self:fly(bearing(self, moon) + (distance(self, moon) > 38 and 0.3 or 1.4), 0.2)
        end
        launch("dart", self.x, self.y)
    end
end

-- Ships.

local function fly_as_shot(shot)
    for _ = 1, 26 do
        local target = shot:nearest_raider(0.8)
        if target then
            target.health = target.health - 1
            target.is_gone = target.health == 0
            if target.is_gone then score = score + target.points end
            return (target.is_gone and target or shot):burst(target.is_gone and 14 or 3)
        end
        shot:fly(shot.angle, 1.6)
    end
end

-- Gives a function to call in each tick, which fires when it is loaded and has a target.
local function make_gun(ship)
    local reloading = 0
    return function()
        reloading = reloading - 1
        local target = reloading <= 0 and ship:nearest_raider(RANGE)
        if not target then return end
        reloading = RELOAD
        local angle = bearing(ship, target)
        spawn({shape = "shot", x = ship.x, y = ship.y, radius = 0.5, angle = angle, color = ship.color}, fly_as_shot)
    end
end

local function fly_as_ship(ship)
    local gun, vx, vy = make_gun(ship), 0, 0
    while ship.stick do
        local x, y = ship.stick.x, ship.stick.y
        local thrust = x * y == 0 and 0.075 or 0.053
        vx, vy = 0.9 * vx + thrust * x, 0.9 * vy + thrust * y
        ship.x = math.max(2, math.min(WIDTH - 2, ship.x + vx))
        ship.y = math.max(2, math.min(HEIGHT - 2, ship.y + vy))
        if x ~= 0 or y ~= 0 then ship.angle = math.atan(vy, vx) end
        gun()
        wait(1)
    end
end

-- The second ship comes out when its player first steers.
local function steer(seat, stick)
    if not ships[seat] and stick and (seat == 1 or stick.x ~= 0 or stick.y ~= 0) then
        local x = moon.x + (seat == 1 and -16 or 16)
        ships[seat] = spawn({shape = "ship", x = x, y = moon.y, radius = 2, color = SHIP_COLORS[seat]}, fly_as_ship)
    end
    if ships[seat] then ships[seat].stick = stick end
    if not stick then ships[seat] = nil end
end

-- The course of a game.

local function announce(text, ticks)
    banner = text
    wait(ticks)
    banner = nil
end

local function send_waves()
    while true do
        wave = wave + 1
        announce("Wave " .. wave, 70)
        for number = 1, 6 + 4 * wave do
            local shape = number % 12 == 3 and wave > 1 and "hive" or random(3) == 1 and "dart" or "rock"
            local angle = between(0, TURN)
            local reach = 1.05 / math.max(math.abs(cos(angle)) / moon.x, math.abs(sin(angle)) / moon.y)
            launch(shape, moon.x + reach * cos(angle), moon.y + reach * sin(angle))
            wait(math.max(8, 26 - 2 * wave))
        end
        repeat wait(1) until #things.raiders == 0
        moon.health = math.min(MOON_HEALTH, moon.health + 2)
    end
end

local function live_as_moon()
    local waves = coroutine.wrap(send_waves)
    while moon.health > 0 do
        waves()
        local raider = moon:nearest_raider(moon.radius)
        if raider then
            raider.is_gone, moon.health = true, moon.health - 1
            raider:burst(24)
        end
        wait(1)
    end
    moon:burst(80)
    moon.shape = nil
    announce("The moon has fallen", 180)
end

local function new_game()
    things, ships, score, wave = {raiders = {}}, {}, 0, 0
    moon = {shape = "moon", x = WIDTH / 2, y = HEIGHT / 2, radius = 7, color = 0xe9ecf7ff, health = MOON_HEALTH}
    spawn(moon, live_as_moon)
end

function tick(sticks)
    if moon.is_gone then new_game() end
    for seat, stick in ipairs(sticks) do steer(seat, stick) end

    -- The lists are made anew in each tick, and the collector takes the old ones, with the dead coroutines.
    local survivors = {raiders = {}}
    for _, thing in ipairs(things) do
        if not thing.is_gone then coroutine.resume(thing.life, thing) end
        thing.is_gone = thing.is_gone or coroutine.status(thing.life) == "dead"
        if not thing.is_gone then
            survivors[#survivors + 1] = thing
            if thing.points then table.insert(survivors.raiders, thing) end
            if thing.shape then show(thing.shape, thing.x, thing.y, thing.radius, thing.angle, thing.color) end
        end
    end
    things = survivors
    status(score, wave, moon.health / MOON_HEALTH, banner)
end

new_game()
status(score, wave, 1)
