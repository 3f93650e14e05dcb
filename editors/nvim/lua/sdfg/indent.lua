--- 'indentexpr' by queries/sdfg/indents.scm. Neovim itself does not read that query.

local M = {}

local KEEP = -1
local OPENS = { ["{"] = 1, ["("] = 1, ["["] = 1, ["}"] = -1, [")"] = -1, ["]"] = -1 }

--- A half-typed block is an error whose brackets lie side by side.
---@param broken TSNode
---@param row integer
---@return integer? row of the last bracket that is open before `row`
local function open_bracket(broken, row)
  local open = {} ---@type integer[]
  for child in broken:iter_children() do
    local start = child:start()
    if start >= row then
      break
    elseif OPENS[child:type()] == 1 then
      table.insert(open, start)
    elseif OPENS[child:type()] == -1 then
      table.remove(open)
    end
  end
  return open[#open]
end

---@param root TSNode
---@param row integer
---@return table<string, table<string, true>> captures by node id, of the nodes that touch the row
local function captures_on(root, row)
  local query, found = assert(vim.treesitter.query.get("sdfg", "indents")), vim.defaulttable()
  for capture, node in query:iter_captures(root, 0, row, row + 1) do
    found[query.captures[capture]][node:id()] = true
  end
  return found
end

---@param line integer
---@return integer
function M.of_line(line)
  local root = assert(vim.treesitter.get_parser(0, "sdfg")):parse()[1]:root()
  local row, column = line - 1, #vim.fn.getline(line):match("^%s*")
  local captures = captures_on(root, row)
  ---@param node TSNode
  ---@param capture string
  local function is(node, capture)
    return rawget(captures[capture], node:id()) ~= nil
  end

  local node = root:descendant_for_range(row, column, row, column + 1) ---@type TSNode?
  local step = node and is(node, "indent.branch") and 0 or vim.fn.shiftwidth()
  local before = vim.fn.prevnonblank(line - 1)
  if node == nil or node:equal(root) and root:has_error() then
    -- An error ends with its last token, so it does not reach the empty line after it.
    local start = math.max(before - 1, 0)
    node = root:descendant_for_range(start, #vim.fn.getline(before) - 1, start, #vim.fn.getline(before))
  end
  while node do
    local start = node:start()
    local opener = node:type() == "ERROR" and open_bracket(node, row) or is(node, "indent.begin") and start
    if start < row and is(node, "indent.auto") then
      return KEEP
    elseif opener and opener < row and node:type() == "block" then
      -- Between braces, a comma continues the statement, so the brace itself may be on a deeper line.
      local continues = vim.fn.getline(before):match("^[^#]*,%s*$")
      return vim.fn.indent(assert(node:parent(), "a block has a head"):start() + 1) + step * (continues and 2 or 1)
    elseif opener and opener < row then
      return vim.fn.indent(opener + 1) + step
    end
    node = node:parent()
  end
  return 0
end

return M
