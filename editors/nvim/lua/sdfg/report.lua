--- Messages for the user.

local M = {}

---@param level integer
---@return fun(message: string)
local function at(level)
  return function(message)
    -- Within an autocommand, Neovim would wrap an error in a trace and abort the user's command.
    vim.schedule(function()
      vim.notify("sdfg: " .. message:gsub("^%l", string.upper), level)
    end)
  end
end

M.info = at(vim.log.levels.INFO)
M.warn = at(vim.log.levels.WARN)
M.error = at(vim.log.levels.ERROR)

return M
