--- Where the plugin lies, and which file a buffer stands for.

local M = {}

local TEXT_SCHEME = "sdfg-text"

local plugin = vim.fn.fnamemodify(debug.getinfo(1, "S").source:sub(2), ":p:h:h:h")

M.repository = vim.fn.fnamemodify(plugin, ":h:h")
M.build_command = "nvim -l " .. vim.fn.shellescape(plugin .. "/build.lua")

--- The name of the buffer that shows a JSON file as text. Neovim sends it to the server as it is, so it is a URI.
---@param path string
---@return string
function M.text_name(path)
  return vim.uri_from_fname(path):gsub("^file", TEXT_SCHEME) .. ".sdfgt"
end

--- The inverse of `text_name`; any other name is its own file.
---@param name string
---@return string
function M.file_named(name)
  local encoded = name:match("^" .. vim.pesc(TEXT_SCHEME) .. "(://.*)%.sdfgt$")
  return encoded and vim.uri_to_fname("file" .. encoded) or name
end

--- Whether another plugin reads and writes that name, such as one for git or ssh.
---@param name string
---@return boolean
function M.is_foreign(name)
  return M.file_named(name):match("^%a[%w+.-]*://") ~= nil
end

---@param buffer integer
---@return string
function M.file_of(buffer)
  return M.file_named(vim.api.nvim_buf_get_name(buffer))
end

---@param path string
---@return string
function M.short(path)
  return vim.fn.fnamemodify(path, ":~:.")
end

---@param path string
---@return boolean
function M.is_compressed(path)
  return vim.fn.filereadable(path) == 1 and vim.fn.readblob(path, 0, 2) == "\31\139"
end

return M
