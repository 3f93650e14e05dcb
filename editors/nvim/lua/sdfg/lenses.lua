--- Turns inlay hints and code lenses on, and runs the lenses' commands.

local M = {}

local FOLLOWS_EDITS = vim.fn.has("nvim-0.12") == 1

--- Neovim 0.11 asks for lenses only when told to, and removes those of a line when one of them runs.
---@param buffer integer
local function refresh_lenses(buffer)
  if not FOLLOWS_EDITS then
    vim.lsp.codelens.refresh({ bufnr = buffer }) ---@diagnostic disable-line: deprecated
  end
end

---@type table<string, fun(command: lsp.Command, context: { bufnr: integer })>
M.commands = {
  ["sdfgt.generate"] = function(_, context)
    refresh_lenses(context.bufnr)
    require("sdfg.generate").kernels(context.bufnr)
  end,
  ["sdfgt.run"] = function(_, context)
    refresh_lenses(context.bufnr)
    require("sdfg.run").graph(context.bufnr, {})
  end,
  -- A map's costs are only there to be read.
  [""] = function() end,
}

---@param buffer integer
function M.show(buffer)
  if vim.bo[buffer].filetype ~= "sdfgt" then
    return
  end
  vim.lsp.inlay_hint.enable(true, { bufnr = buffer })
  if FOLLOWS_EDITS then
    return vim.lsp.codelens.enable(true, { bufnr = buffer })
  end
  local group = vim.api.nvim_create_augroup("sdfg.lenses", { clear = false })
  vim.api.nvim_clear_autocmds({ group = group, buffer = buffer })
  vim.api.nvim_create_autocmd({ "TextChanged", "InsertLeave", "CursorHold" }, {
    group = group,
    buffer = buffer,
    callback = function()
      refresh_lenses(buffer)
    end,
  })
  refresh_lenses(buffer)
end

--- For when the options have changed: Neovim would keep the hints that it drew until the next edit.
---@param buffer integer
function M.refresh(buffer)
  if vim.lsp.inlay_hint.is_enabled({ bufnr = buffer }) then
    vim.lsp.inlay_hint.enable(false, { bufnr = buffer })
    vim.lsp.inlay_hint.enable(true, { bufnr = buffer })
  end
  refresh_lenses(buffer)
end

return M
