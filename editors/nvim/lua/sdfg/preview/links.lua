--- Which generated lines belong to which place in the graph. Links nest, so the smallest that matches is meant.

---@class sdfg.Link
---@field startLine integer
---@field endLine integer Excluded.
---@field range lsp.Range In bytes.

local M = {}

---@param a lsp.Position
---@param b lsp.Position
---@return boolean
local function is_at_or_before(a, b)
  return a.line < b.line or a.line == b.line and a.character <= b.character
end

---@param outer lsp.Range
---@param inner lsp.Range
---@return boolean
local function covers(outer, inner)
  return is_at_or_before(outer.start, inner.start) and is_at_or_before(inner["end"], outer["end"])
end

--- A statement can have several pieces of code.
---@param links sdfg.Link[]
---@param position lsp.Position
---@return sdfg.Link[]
function M.from_graph(links, position)
  local found = {} ---@type sdfg.Link[]
  for _, link in ipairs(links) do
    if covers(link.range, { start = position, ["end"] = position }) then
      if found[1] and vim.deep_equal(found[1].range, link.range) then
        table.insert(found, link)
      elseif not found[1] or covers(found[1].range, link.range) then
        found = { link }
      end
    end
  end
  return found
end

---@param links sdfg.Link[]
---@param row integer
---@return sdfg.Link?
function M.from_code(links, row)
  local best ---@type sdfg.Link?
  for _, link in ipairs(links) do
    if link.startLine <= row and row < link.endLine then
      local growth = best and (link.endLine - link.startLine) - (best.endLine - best.startLine)
      if not best or growth < 0 or growth == 0 and covers(best.range, link.range) then
        best = link
      end
    end
  end
  return best
end

return M
