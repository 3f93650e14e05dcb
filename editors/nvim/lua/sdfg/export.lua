--- Writes a buffer's text to another file, in the form that the file's name asks for.

local paths = require("sdfg.paths")
local server = require("sdfg.server")

local M = {}

---@param buffer integer
---@return string
function M.text_of(buffer)
  return table.concat(vim.api.nvim_buf_get_lines(buffer, 0, -1, true), "\n") .. "\n"
end

--- As `sdfg convert` reads the name of its output.
---@param path string
---@return boolean
function M.is_json(path)
  return vim.list_contains({ "sdfg", "sdfgz", "json" }, vim.fn.fnamemodify(path, ":e"))
end

---@param buffer integer
---@param path string
---@return string? failure
local function write_text(buffer, path)
  local lines = vim.api.nvim_buf_get_lines(buffer, 0, -1, true)
  local ran, result = pcall(vim.fn.writefile, lines, path)
  if not ran or result ~= 0 then
    return ("Cannot write %s. Choose a folder that exists and that you may write to."):format(paths.short(path))
  end
end

---@param buffer integer
---@param path string
---@param base? string The JSON whose metadata is kept, if it still exists.
---@return string? failure
function M.write(buffer, path, base)
  if not M.is_json(path) then
    return write_text(buffer, path)
  end
  local text = vim.fn.tempname()
  local failure = server.problem() or write_text(buffer, text)
  if failure then
    return failure
  end
  local command = { server.program(), "convert", text, "-o", path }
  if base and vim.uv.fs_stat(base) then
    vim.list_extend(command, { "--base", base })
  end
  local result = vim.system(command, { text = true }):wait()
  vim.fn.delete(text)
  if result.code ~= 0 or result.signal ~= 0 then
    local output = vim.trim(result.stdout .. result.stderr):gsub(vim.pesc(text), "text")
    return ("%s was not written:\n%s"):format(paths.short(path), output)
  end
end

return M
