--- What `setup` was given.

---@alias sdfg.Target "auto"|"cpu"|"cuda"|"hip"|"xilinx"|"intel"

---@class sdfg.Options
---@field server? string The program `sdfg`.
---@field target? sdfg.Target Takes the place of the one in sdfg.toml.
---@field inlay_hints? { storage?: boolean, schedule?: boolean, types?: boolean, fpga?: boolean }
---@field lenses? { commands?: boolean, costs?: boolean }

local M = {}

---@type sdfg.Target[]
M.TARGETS = { "auto", "cpu", "cuda", "hip", "xilinx", "intel" }

---@type sdfg.Options
local DEFAULTS = {
  inlay_hints = { storage = true, schedule = true, types = true, fpga = true },
  lenses = { commands = true, costs = true },
}

---@type sdfg.Options
M.current = DEFAULTS

---@param name any
---@return string? mistake
function M.check_target(name)
  if not vim.list_contains(M.TARGETS, name) then
    return ("There is no target `%s`. The targets are %s."):format(name, table.concat(M.TARGETS, ", "))
  end
end

---@param name string
---@param value any
---@return string? mistake
local function check(name, value)
  if name == "target" then
    return M.check_target(value)
  elseif name == "server" then
    return type(value) ~= "string" and "`server` must be a path." or nil
  end
  local switches = DEFAULTS[name]
  if not switches then
    return ("There is no option `%s`."):format(name)
  end
  local fits = type(value) == "table"
    and vim.iter(pairs(value)):all(function(key, on)
      return switches[key] and type(on) == "boolean"
    end)
  if not fits then
    return ("`%s` must be like %s."):format(name, vim.inspect(switches, { newline = " ", indent = "" }))
  end
end

--- Reports each option that is wrong, and takes the others.
---@param options sdfg.Options
function M.set(options)
  local accepted = {}
  for name, value in pairs(options) do
    local mistake = check(name, value)
    if mistake then
      require("sdfg.report").warn(mistake .. " See :help sdfg-options.")
    else
      accepted[name] = value
    end
  end
  M.current = vim.tbl_deep_extend("force", DEFAULTS, accepted)
end

return M
