-- Runs the tests whose names contain the argument, each in a Neovim of its own:
--   SDFG=path/to/sdfg LAZY_NVIM=path/to/lazy.nvim nvim -l editors/nvim/tests/run.lua [WORDS]

local tests = vim.fs.dirname(vim.fs.abspath(arg[0]))
package.path = tests .. "/?.lua;" .. package.path

local Editor = require("support.editor")

---@alias sdfg.Tests table<string, fun()>

local passed, failed = 0, 0
for _, file in ipairs(vim.fn.readdir(tests, "v:val =~# '_test.lua$'")) do
  local suite = file:gsub("_test.lua$", "")
  for title, test in vim.spairs(dofile(tests .. "/" .. file)) do
    local name = suite .. ": " .. title
    if name:find(arg[1] or "", 1, true) then
      local succeeded, failure = xpcall(function()
        test()
        Editor.expect_no_traces()
      end, debug.traceback)
      io.write(succeeded and "ok    " or "FAIL  ", name, "\n")
      if succeeded then
        passed = passed + 1
      else
        failed = failed + 1
        io.write(tostring(failure), "\n", Editor.last_messages(), "\n")
      end
      io.flush()
      Editor.close_all()
    end
  end
end
io.write(("%d passed, %d failed on Neovim %s\n"):format(passed, failed, tostring(vim.version())))
if failed > 0 or passed == 0 then
  vim.cmd.cquit()
end
