--- :SdfgPreview: asks for new code whenever the graph changes.

local Pane = require("sdfg.preview.pane")
local server = require("sdfg.server")

local M = {}

local PAUSE_MS = 250

---@class sdfg.Preview
---@field pane sdfg.Pane
---@field target? sdfg.Target
---@field timer uv.uv_timer_t
---@field pending? { client: vim.lsp.Client, request?: integer }

---@type table<integer, sdfg.Preview> By the graph's buffer.
local previews = {}

---@param preview sdfg.Preview
local function cancel(preview)
  local pending = preview.pending
  preview.pending = nil
  if pending and pending.request and pending.client.requests[pending.request] then
    pending.client:cancel_request(pending.request)
  end
end

---@param failure lsp.ResponseError
---@return string
local function summary(failure)
  local first = vim.tbl_get(server.errors_of(failure) or {}, 1) ---@type lsp.Diagnostic?
  local message = first and ("line %d: %s"):format(first.range.start.line + 1, first.message) or failure.message
  return message:match("[^\n]*")
end

---@param preview sdfg.Preview
local function update(preview)
  local graph = preview.pane.graph
  if previews[graph] ~= preview or not vim.api.nvim_buf_is_loaded(graph) then
    return
  end
  cancel(preview)
  local client = vim.lsp.get_clients({ name = "sdfg", bufnr = graph })[1]
  if not client then
    return preview.pane:show_failure("the server has stopped; :SdfgPreview starts it")
  end
  local pending, tick = { client = client }, vim.b[graph].changedtick
  local argument = { uri = vim.uri_from_bufnr(graph), target = preview.target }
  preview.pending = pending
  pending.request = server.execute(client, graph, "sdfg.preview", argument, function(failure, result)
    if preview.pending ~= pending then
      return
    end
    preview.pending = nil
    if failure then
      preview.pane:show_failure(summary(failure))
    else
      preview.pane:show(result.files, tick)
    end
  end)
end

---@param preview sdfg.Preview
local function update_after_pause(preview)
  preview.timer:start(PAUSE_MS, 0, function()
    vim.schedule(function()
      update(preview)
    end)
  end)
end

---@param pane sdfg.Pane
local function add_keys(pane)
  ---@param keys string
  ---@param description string
  ---@param act fun()
  local function map(keys, description, act)
    vim.keymap.set("n", keys, act, { buffer = pane.buffer, desc = description })
  end
  map("<CR>", "Go to the statement", function()
    pane:jump()
  end)
  map("]f", "Show the next file", function()
    pane:turn(1)
  end)
  map("[f", "Show the file before", function()
    pane:turn(-1)
  end)
  map("q", "Close the preview", vim.cmd.bwipeout)
end

---@param preview sdfg.Preview
local function watch(preview)
  local pane = preview.pane
  local group = vim.api.nvim_create_augroup("sdfg.preview." .. pane.graph, {})
  ---@param events string[]
  ---@param buffer integer
  ---@param act fun()
  local function on(events, buffer, act)
    vim.api.nvim_create_autocmd(events, { group = group, buffer = buffer, callback = act })
  end

  local function follow()
    pane:follow()
  end
  on({ "CursorMoved", "CursorMovedI" }, pane.graph, follow)
  on({ "CursorMoved" }, pane.buffer, follow)
  on({ "TextChanged", "TextChangedI", "LspAttach", "BufWritePost" }, pane.graph, function()
    update_after_pause(preview)
  end)
  on({ "BufUnload" }, pane.graph, function()
    -- :edit unloads a buffer too, and loads it again.
    vim.schedule(function()
      if not vim.api.nvim_buf_is_loaded(pane.graph) and vim.api.nvim_buf_is_valid(pane.buffer) then
        vim.api.nvim_buf_delete(pane.buffer, { force = true })
      end
    end)
  end)
  on({ "BufUnload" }, pane.buffer, function()
    previews[pane.graph] = nil
    cancel(preview)
    preview.timer:close()
    pane:clear_highlights()
    vim.api.nvim_del_augroup_by_id(group)
  end)
end

--- If the preview is open and no target is named, this jumps between the graph and its code.
---@param graph integer
---@param target? sdfg.Target
function M.open(graph, target)
  if not server.attach(graph) then
    return
  end
  local preview = previews[graph]
  if preview and not target then
    return preview.pane:jump()
  elseif not preview then
    preview = { pane = Pane.open(graph), timer = assert(vim.uv.new_timer()) }
    previews[graph] = preview
    add_keys(preview.pane)
    watch(preview)
  end
  preview.target = target
  update(preview)
end

--- For when the options have changed.
function M.update_all()
  for _, preview in pairs(previews) do
    update(preview)
  end
end

return M
