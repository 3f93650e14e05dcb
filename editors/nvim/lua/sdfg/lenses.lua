--- Turns inlay hints and code lenses on, and runs the lenses' commands.

local M = {}

---@type table<string, fun(command: lsp.Command, context: { bufnr: integer })>
M.commands = {
  ["sdfgt.generate"] = function(_, context)
    require("sdfg.generate").kernels(context.bufnr)
  end,
  ["sdfgt.run"] = function(_, context)
    require("sdfg.run").graph(context.bufnr, {})
  end,
  -- A map's costs are only there to be read.
  [""] = function() end,
}

--- Neovim 0.11 asks for lenses only when told to.
---@param buffer integer
local function keep_fresh(buffer)
  local function refresh()
    vim.lsp.codelens.refresh({ bufnr = buffer }) ---@diagnostic disable-line: deprecated
  end
  local group = vim.api.nvim_create_augroup("sdfg.lenses", { clear = false })
  vim.api.nvim_clear_autocmds({ group = group, buffer = buffer })
  vim.api.nvim_create_autocmd({ "TextChanged", "InsertLeave" }, { group = group, buffer = buffer, callback = refresh })
  refresh()
end

---@param client vim.lsp.Client
---@param buffer integer
function M.show(client, buffer)
  if vim.bo[buffer].filetype ~= "sdfgt" then
    return
  end
  if client:supports_method("textDocument/inlayHint") then
    vim.lsp.inlay_hint.enable(true, { bufnr = buffer })
  end
  if not client:supports_method("textDocument/codeLens") then
    return
  elseif vim.fn.has("nvim-0.12") == 1 then
    vim.lsp.codelens.enable(true, { bufnr = buffer })
  else
    keep_fresh(buffer)
  end
end

return M
