--- Assertions.

local M = {}

--- Generous, as it is only spent by a test that fails.
M.PATIENCE_MS = 60000

---@param actual any
---@param expected any
function M.equal(actual, expected)
  if not vim.deep_equal(actual, expected) then
    error(("expected %s\nbut got %s"):format(vim.inspect(expected), vim.inspect(actual)), 2)
  end
end

---@param text string
---@param part string
function M.contains(text, part)
  if not text:find(part, 1, true) then
    error(("expected %q in:\n%s"):format(part, text), 2)
  end
end

---@param text string
---@param part string
function M.lacks(text, part)
  if text:find(part, 1, true) then
    error(("did not expect %q in:\n%s"):format(part, text), 2)
  end
end

--- Repeats the assertions in `check` until they hold.
---@param check fun()
function M.soon(check)
  local deadline = vim.uv.hrtime() + (tonumber(vim.env.PATIENCE_MS) or M.PATIENCE_MS) * 1e6
  while vim.uv.hrtime() < deadline do
    if pcall(check) then
      return
    end
    vim.wait(20)
  end
  check()
end

return M
