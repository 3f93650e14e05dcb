--- The tree-sitter parser, which build.lua compiles.

local M = {}

local has_warned = false

---@return string? problem with what to do about it
function M.problem()
  local ran, query = pcall(function()
    return vim.treesitter.language.add("sdfg") and vim.treesitter.query.get("sdfg", "highlights")
  end)
  if not (ran and query) then
    local state = ran and "is not built" or "is out of date"
    return ("The parser %s, so there is no highlighting. Run: %s"):format(state, require("sdfg.paths").build_command)
  end
end

--- Warns of a problem the first time.
---@return boolean is_usable
function M.load()
  local problem = M.problem()
  if problem and not has_warned then
    has_warned = true
    require("sdfg.report").warn(problem)
  end
  return not problem
end

return M
