--- Asks before a graph's code runs, unless its folder is trusted.
---
--- `vim.secure` does not fit: it trusts a file by its content, which each edit changes, and 0.11.0 knows no folders.

local paths = require("sdfg.paths")

local M = {}

M.list_path = vim.fs.joinpath(vim.fn.stdpath("state"), "sdfg-trusted")

--- As URIs, so that no name can span two lines.
---@return string[]
local function trusted()
  return vim.fn.filereadable(M.list_path) == 1 and vim.fn.readfile(M.list_path) or {}
end

---@param file string
---@param on_allowed fun()
function M.confirm(file, on_allowed)
  local folder = vim.fs.dirname(vim.uv.fs_realpath(file) or file)
  local uri = vim.uri_from_fname(folder)
  if vim.list_contains(trusted(), uri) then
    return on_allowed()
  end
  local once, always = "Run it once", "Always run the graphs in " .. vim.fn.fnamemodify(folder, ":~")
  local prompt = ("%s may hold any code, which would run with your rights."):format(paths.short(file))
  vim.ui.select({ once, always, "Cancel" }, { prompt = prompt }, function(choice)
    if choice == always then
      vim.fn.mkdir(vim.fs.dirname(M.list_path), "p")
      vim.fn.writefile({ uri }, M.list_path, "a")
    end
    if choice == once or choice == always then
      on_allowed()
    end
  end)
end

return M
