--- A |BufWriteCmd| that can fail.
---
--- Neovim takes a write to another file for done unless it was interrupted, so `:wq! NAME` would quit and lose the
--- text. Only Vim script can interrupt.

local M = {}

---@param writer "write"|"convert" A function of `sdfg.saved`.
---@param where vim.api.keyset.create_autocmd
function M.add(writer, where)
  local command = ("if v:lua.require'sdfg.saved'.%s(expand('<amatch>')) | call interrupt() | endif"):format(writer)
  vim.api.nvim_create_autocmd("BufWriteCmd", vim.tbl_extend("error", where, { command = command, nested = true }))
end

return M
