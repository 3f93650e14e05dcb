--- The buffer with a graph's generated code, and the highlights that tie the two together.

local links = require("sdfg.preview.links")

---@class sdfg.GeneratedFile
---@field name string
---@field language string
---@field text string
---@field links sdfg.Link[]

---@class sdfg.Pane
---@field graph integer
---@field buffer integer
---@field files sdfg.GeneratedFile[]
---@field shown integer Index into `files`.
---@field tick? integer The graph's `b:changedtick` when the files were made.
---@field failure? string
local Pane = {}
Pane.__index = Pane

local namespace = vim.api.nvim_create_namespace("sdfg.preview")
vim.api.nvim_set_hl(0, "SdfgLinked", { link = "LspReferenceText", default = true })

--- Opens it to the right of the current window.
---@param graph integer
---@return sdfg.Pane
function Pane.open(graph)
  local buffer = vim.api.nvim_create_buf(false, true)
  vim.api.nvim_buf_set_name(buffer, ("sdfg-preview://%d"):format(graph))
  vim.bo[buffer].bufhidden, vim.bo[buffer].modifiable, vim.bo[buffer].undolevels = "wipe", false, -1
  vim.b[buffer].sdfg_graph = graph
  local window = vim.api.nvim_open_win(buffer, false, { split = "right" })
  vim.wo[window][0].wrap, vim.wo[window][0].foldmethod = false, "manual"
  local pane = setmetatable({ graph = graph, buffer = buffer, files = {}, shown = 1 }, Pane)
  pane:write_title()
  return pane
end

function Pane:write_title()
  ---@param text string
  local function literal(text)
    return (vim.fn.strtrans(text):gsub("%%", "%%%%"))
  end
  local file = self.files[self.shown]
  local title = file and (" %s (%d/%d)"):format(literal(file.name), self.shown, #self.files) or " Generating…"
  if self.failure then
    title = (" %%#DiagnosticWarn#%s: %s%%<"):format(file and "Out of date" or "No code", literal(self.failure))
  end
  for _, window in ipairs(vim.fn.win_findbuf(self.buffer)) do
    vim.wo[window][0].winbar = title
  end
end

--- Replaces only the lines that differ, so that the view stays where it is.
function Pane:write_code()
  local file = self.files[self.shown]
  local old, new = vim.api.nvim_buf_get_lines(self.buffer, 0, -1, true), vim.split(file.text:gsub("\n$", ""), "\n")
  local same_start, same_end, most = 0, 0, math.min(#old, #new)
  while same_start < most and old[same_start + 1] == new[same_start + 1] do
    same_start = same_start + 1
  end
  while same_start + same_end < most and old[#old - same_end] == new[#new - same_end] do
    same_end = same_end + 1
  end
  local changed = vim.list_slice(new, same_start + 1, #new - same_end)
  vim.bo[self.buffer].modifiable = true
  vim.api.nvim_buf_set_lines(self.buffer, same_start, #old - same_end, true, changed)
  vim.bo[self.buffer].modifiable = false
  if vim.bo[self.buffer].filetype ~= file.language then
    vim.bo[self.buffer].filetype = file.language
  end
  self:write_title()
end

---@param files sdfg.GeneratedFile[]
---@param tick integer
function Pane:show(files, tick)
  self.files, self.tick, self.failure, self.shown = files, tick, nil, math.min(self.shown, #files)
  self:write_code()
  self:follow()
end

--- The last good code stays.
---@param failure string
function Pane:show_failure(failure)
  self.failure = failure
  self:write_title()
end

---@param step integer
function Pane:turn(step)
  if #self.files > 0 then
    self.shown = (self.shown - 1 + step) % #self.files + 1
    self:write_code()
    self:follow()
  end
end

--- After an edit, the links point at the wrong places.
---@return sdfg.Link[]
function Pane:current_links()
  local is_current = vim.api.nvim_buf_is_loaded(self.graph) and self.tick == vim.b[self.graph].changedtick
  return is_current and self.files[self.shown].links or {}
end

function Pane:clear_highlights()
  for _, buffer in ipairs({ self.graph, self.buffer }) do
    if vim.api.nvim_buf_is_valid(buffer) then
      vim.api.nvim_buf_clear_namespace(buffer, namespace, 0, -1)
    end
  end
end

---@param buffer integer
---@param position lsp.Position
local function move_cursor(buffer, position)
  local window = vim.fn.bufwinid(buffer)
  if window ~= -1 then
    vim.api.nvim_win_call(window, function()
      local line = position.line + 1
      local is_in_view = vim.fn.line("w0") <= line and line < vim.fn.line("w$") - 3
      vim.fn.cursor(line, position.character + 1)
      vim.cmd.normal({ is_in_view and "zv" or "zvzz", bang = true })
    end)
  end
end

---@return boolean is_linked
function Pane:follow_graph()
  local line, column = unpack(vim.api.nvim_win_get_cursor(0))
  local position = { line = line - 1, character = column }
  if vim.bo[self.graph].filetype == "sdfgt" then
    -- In the indentation, the line's statement is meant and not the block around it.
    position.character = math.max(column, #vim.api.nvim_get_current_line():match("^%s*"))
  end
  local found = links.from_graph(self:current_links(), position)
  for _, link in ipairs(found) do
    local mark = { end_row = link.endLine, hl_group = "SdfgLinked", hl_eol = true, strict = false }
    vim.api.nvim_buf_set_extmark(self.buffer, namespace, link.startLine, 0, mark)
  end
  if found[1] then
    move_cursor(self.buffer, { line = found[1].startLine, character = 0 })
  end
  return found[1] ~= nil
end

---@return boolean is_linked
function Pane:follow_code()
  local link = links.from_code(self:current_links(), vim.fn.line(".") - 1)
  if link then
    local start, stop = link.range.start, link.range["end"]
    local mark = { end_row = stop.line, end_col = stop.character, hl_group = "SdfgLinked", strict = false }
    vim.api.nvim_buf_set_extmark(self.graph, namespace, start.line, start.character, mark)
    move_cursor(self.graph, start)
  end
  return link ~= nil
end

--- Highlights what belongs to the cursor on the other side, and scrolls to it.
---@return boolean is_linked
function Pane:follow()
  self:clear_highlights()
  local current = vim.api.nvim_get_current_buf()
  return current == self.graph and self:follow_graph() or current == self.buffer and self:follow_code()
end

--- Goes to what belongs to the cursor on the other side.
function Pane:jump()
  local other = vim.api.nvim_get_current_buf() == self.graph and self.buffer or self.graph
  if vim.fn.bufwinid(other) == -1 then
    vim.api.nvim_open_win(other, false, { split = other == self.graph and "left" or "right" })
    self:write_title()
  end
  if self:follow() or other == self.buffer then
    vim.api.nvim_set_current_win(vim.fn.bufwinid(other))
  else
    local reason = self.failure and "The code is out of date." or "This line comes from no statement."
    require("sdfg.report").info(reason)
  end
end

return Pane
