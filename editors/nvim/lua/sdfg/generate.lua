--- :SdfgGenerate.

local paths = require("sdfg.paths")
local report = require("sdfg.report")
local server = require("sdfg.server")

local M = {}

---@param failure lsp.ResponseError
---@param target sdfg.Target?
---@return string
local function advice(failure, target)
  local errors = server.errors_of(failure)
  if failure.code == vim.lsp.protocol.ErrorCodes.InternalError then
    return "Please report this, with the graph."
  elseif not errors then
    return ("To write to another folder: :SdfgGenerate %s FOLDER"):format(target or "auto")
  elseif vim.tbl_get(errors, 1, "code") == "unsupported" then
    return "Change the graph, or choose another target with :SdfgGenerate TARGET."
  end
  return "Correct that and generate again. ]d goes to the next error, and gra offers its fixes."
end

---@param uris string[]
local function list(uris)
  local files = vim.tbl_map(vim.uri_to_fname, uris)
  local items, folder = {}, nil ---@type vim.quickfix.entry[], string?
  for _, file in ipairs(files) do
    table.insert(items, { filename = file, lnum = 1 })
    local parent = vim.fs.dirname(file)
    folder = folder and #folder <= #parent and folder or parent
  end
  vim.fn.setqflist({}, " ", { title = "Generated kernels", items = items })
  vim.cmd.checktime()
  report.info(("Generated %d files in %s; :copen lists them."):format(#files, paths.short(folder or "")))
end

---@param buffer integer
---@param target? sdfg.Target
---@param folder? string
function M.kernels(buffer, target, folder)
  local client = server.attach(buffer)
  if not client then
    return
  end
  vim.api.nvim_echo({ { "sdfg: Generating…" } }, false, {})
  local argument = { uri = vim.uri_from_bufnr(buffer), target = target, outputDir = folder }
  server.execute(client, buffer, "sdfg.generate", argument, function(failure, result)
    vim.cmd.redraw()
    if failure then
      report.error(failure.message .. "\n" .. advice(failure, target))
    else
      list(result.files)
    end
  end)
end

return M
