vim.bo.commentstring = "# %s"
vim.bo.comments = ":#"
vim.bo.expandtab = true
vim.bo.shiftwidth = 2
vim.bo.softtabstop = -1
vim.opt_local.formatoptions:remove("t")
-- Graphs that programs made have long lines.
vim.wo[0][0].breakindent = true
vim.wo[0][0].breakindentopt = "shift:4"
vim.wo[0][0].linebreak = true
vim.b.undo_ftplugin = "setlocal commentstring< comments< expandtab< shiftwidth< softtabstop< formatoptions<"
  .. " breakindent< breakindentopt< linebreak<"

if require("sdfg.parser").load() then
  vim.treesitter.start(0, "sdfg")
  vim.wo[0][0].foldmethod = "expr"
  vim.wo[0][0].foldexpr = "v:lua.vim.treesitter.foldexpr()"
  vim.wo[0][0].foldlevel = vim.o.foldlevelstart >= 0 and vim.o.foldlevelstart or 99
  vim.b.undo_ftplugin = vim.b.undo_ftplugin .. " foldmethod< foldexpr< foldlevel< | call v:lua.vim.treesitter.stop()"
end
