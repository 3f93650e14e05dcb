--- Buffers that show a saved graph as text, and merge it back when they are written.

local export = require("sdfg.export")
local paths = require("sdfg.paths")
local report = require("sdfg.report")
local server = require("sdfg.server")
local write_hook = require("sdfg.write_hook")

local M = {}

--- What a buffer's text was made from, or last saved to. It is kept in `b:sdfg_original`.
---@class sdfg.Original
---@field path string
---@field is_unread? boolean
---@field client? integer The server that remembers the JSON.
---@field stamp? string

local group = vim.api.nvim_create_augroup("sdfg.saved", {})

---@param path string
---@return string? stamp that changes with the file
local function stamp(path)
  local stat = vim.uv.fs_stat(path)
  return stat and ("%d %d.%d"):format(stat.size, stat.mtime.sec, stat.mtime.nsec)
end

---@param buffer integer
---@param path string
---@param client vim.lsp.Client
---@param file_stamp string?
local function remember(buffer, path, client, file_stamp)
  vim.b[buffer].sdfg_original = { path = path, client = client.id, stamp = file_stamp }
end

--- Asks for the text of the file as it is now, which makes that the base of the next save.
---@param buffer integer
---@param path string
---@return string? text
---@return string? failure
local function fetch(buffer, path)
  local client, problem = server.start(buffer)
  if not client then
    return nil, problem
  end
  -- Else the server would answer with this very buffer.
  server.detach(buffer)
  local before = stamp(path)
  local failure, result = server.execute_and_wait(client, buffer, "sdfg.text", { uri = vim.uri_from_fname(path) })
  if failure then
    return nil, failure.message
  end
  remember(buffer, path, client, before)
  return result.text
end

---@param buffer integer
---@param text string
local function fill(buffer, text)
  local settings = vim.bo[buffer]
  local levels, is_readonly = settings.undolevels, settings.readonly
  -- Undo must not lead back to an empty buffer.
  settings.modifiable, settings.readonly, settings.undolevels = true, false, -1
  vim.api.nvim_buf_set_lines(buffer, 0, -1, true, vim.split(text:gsub("\n$", ""), "\n", { plain = true }))
  settings.fileformat, settings.fileencoding, settings.endofline = "unix", "utf-8", true
  settings.undolevels, settings.readonly, settings.modified = levels, is_readonly, false
end

---@param buffer integer
local function take_over_writing(buffer)
  vim.bo[buffer].buftype = "acwrite"
  vim.api.nvim_clear_autocmds({ group = group, buffer = buffer })
  ---@param event string
  ---@param callback fun(event: vim.api.keyset.create_autocmd.callback_args)
  local function on(event, callback)
    vim.api.nvim_create_autocmd(event, { group = group, buffer = buffer, nested = true, callback = callback })
  end
  write_hook.add("write", { group = group, buffer = buffer })
  -- The server knows a document by its name, which :saveas changes.
  on("BufFilePre", function()
    server.detach(buffer)
  end)
  on("BufFilePost", function()
    server.attach(buffer)
  end)
end

---@param buffer integer
local function release(buffer)
  vim.api.nvim_clear_autocmds({ group = group, buffer = buffer })
  vim.b[buffer].sdfg_original = nil
  vim.bo[buffer].buftype = ""
end

---@param buffer integer
function M.read(buffer)
  local path = paths.file_of(buffer)
  take_over_writing(buffer)
  vim.b[buffer].sdfg_original = { path = path }
  local text, failure = "", nil ---@type string?, string?
  if stamp(path) then
    text, failure = fetch(buffer, path)
  end
  fill(buffer, text or "")
  if not text then
    vim.b[buffer].sdfg_original = { path = path, is_unread = true }
    vim.bo[buffer].modifiable = false
    return report.error(("Cannot show %s: %s\nUse :edit to try again."):format(paths.short(path), failure))
  end
  vim.bo[buffer].filetype = "sdfgt"
  server.attach(buffer)
end

--- For a .sdfg file, which Neovim reads by itself.
---@param buffer integer
function M.after_reading_bytes(buffer)
  if paths.is_compressed(paths.file_of(buffer)) then
    M.read(buffer)
  elseif vim.b[buffer].sdfg_original then
    release(buffer)
    vim.bo[buffer].filetype = "sdfgjson"
  elseif vim.api.nvim_buf_line_count(buffer) == 1 then
    report.info("To read this graph as text, use :SdfgText")
  end
end

---@param buffer integer
---@param original sdfg.Original
---@param force boolean
---@return string? failure
local function merge(buffer, original, force)
  local client, problem = server.start(buffer)
  if not client then
    return problem
  end
  local is_changed = stamp(original.path) ~= original.stamp
  local changed = paths.short(original.path)
    .. " has changed since it was read, so nothing was saved."
    .. "\n:write! saves this text anyway, :write NAME.sdfgt keeps it apart, and :edit! drops it."
  if client.id ~= original.client and is_changed and not force then
    return changed
  elseif client.id ~= original.client or force then
    local _, failure = fetch(buffer, original.path)
    server.attach(buffer)
    if failure then
      return failure .. "\nNothing was saved. :write NAME.sdfgt keeps this text apart."
    end
  end
  local argument = { uri = vim.uri_from_fname(original.path), text = export.text_of(buffer) }
  local failure = server.execute_and_wait(client, buffer, "sdfg.save", argument)
  if not failure then
    return remember(buffer, original.path, client, stamp(original.path))
  elseif server.errors_of(failure) then
    return failure.message .. "\nCorrect that and write again, or keep the text apart with :write NAME.sdfgt."
  end
  return is_changed and not force and changed or failure.message .. "\n:write NAME.sdfgt keeps this text apart."
end

--- Writes a file that the buffer is named after but was not read from: a new one, or after :saveas.
---@param buffer integer
---@param path string
---@param original sdfg.Original?
---@return string? failure
local function adopt(buffer, path, original)
  local failure = export.write(buffer, path, original and original.path)
  if failure then
    return failure
  elseif vim.bo[buffer].filetype == "sdfgjson" then
    M.read(buffer)
  elseif export.is_json(path) then
    take_over_writing(buffer)
    vim.b[buffer].sdfg_original = { path = path, stamp = stamp(path) }
    vim.bo[buffer].filetype = "sdfgt"
    server.attach(buffer)
  else
    release(buffer)
  end
end

--- A refused write leaves the buffer modified, so that :wq stays too.
---@param name string
---@return boolean must_interrupt See write_hook.lua.
function M.write(name)
  local buffer = vim.api.nvim_get_current_buf()
  local original = vim.b[buffer].sdfg_original ---@type sdfg.Original?
  local path, force = paths.file_named(name), vim.v.cmdbang == 1
  local is_own, is_original = path == paths.file_of(buffer), original and original.path == path
  ---@param failure string
  local function refuse(failure)
    report.error(failure)
    return not is_own
  end
  if original and original.is_unread then
    return refuse(paths.short(original.path) .. " was not read, so there is nothing to write.")
  elseif is_own and not original and stamp(path) and not force then
    return refuse(paths.short(path) .. " exists. Add ! to replace it.")
  end
  if is_own then
    vim.api.nvim_exec_autocmds("BufWritePre", { buffer = buffer, modeline = false })
  end
  local failure
  if original and is_original and stamp(path) then
    failure = merge(buffer, original, force)
  elseif is_own then
    failure = adopt(buffer, path, original)
  else
    failure = export.write(buffer, path, original and original.path)
  end
  if failure then
    return refuse(failure)
  end
  if is_own then
    vim.bo[buffer].modified = false
    vim.api.nvim_exec_autocmds("BufWritePost", { buffer = buffer, modeline = false })
  end
  report.info("Wrote " .. paths.short(path))
  -- The JSON may be in view.
  vim.schedule(vim.cmd.checktime)
  return false
end

--- Writes a .sdfgz from a buffer that has no command of its own for that.
---@param name string
---@return boolean must_interrupt
function M.convert(name)
  return not (vim.b.sdfg_original or paths.is_foreign(name)) and M.write(name)
end

--- Shows a graph's text in the current window.
---@param path string
function M.show(path)
  local is_text = vim.endswith(path, ".sdfgt") or vim.endswith(path, ".sdfgz") or paths.is_compressed(path)
  local buffer = vim.fn.bufadd(is_text and path or paths.text_name(path))
  vim.bo[buffer].buflisted = true
  vim.cmd.buffer(buffer)
end

return M
