if vim.b.did_indent or not require("sdfg.parser").load() then
  return
end
vim.b.did_indent = 1
vim.bo.autoindent = true
vim.bo.indentexpr = "v:lua.require'sdfg.indent'.of_line(v:lnum)"
vim.bo.indentkeys = "0},0),0],!^F,o,O"
vim.b.undo_indent = "setlocal autoindent< indentexpr< indentkeys<"
