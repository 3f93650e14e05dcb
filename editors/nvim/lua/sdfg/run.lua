--- :SdfgRun.

local options = require("sdfg.options")
local paths = require("sdfg.paths")
local report = require("sdfg.report")
local server = require("sdfg.server")

local M = {}

local HEIGHT = 12

local last ---@type integer? The terminal of the run before, which the next one replaces.

---@param graph integer
---@param command string[]
local function in_terminal(graph, command)
  if last and vim.api.nvim_buf_is_valid(last) then
    vim.api.nvim_buf_delete(last, { force = true })
  end
  last = vim.api.nvim_create_buf(false, true)
  vim.b[last].sdfg_graph = graph
  local window = vim.api.nvim_open_win(last, false, { split = "below", win = -1, height = HEIGHT })
  vim.api.nvim_win_call(window, function()
    vim.fn.jobstart(command, { term = true })
    -- A terminal follows its output only from the last line.
    vim.cmd.normal({ "G", bang = true })
  end)
  vim.wo[window][0].statusline = " sdfg run " .. paths.short(command[3]):gsub("%%", "%%%%")
  vim.keymap.set("n", "q", "<Cmd>bwipeout!<CR>", { buffer = last, desc = "End the run and close it" })
end

---@param buffer integer
---@param arguments string[] For `sdfg run`.
function M.graph(buffer, arguments)
  local file, problem = paths.file_of(buffer), server.problem()
  if problem then
    return report.error(problem)
  elseif vim.bo[buffer].modified or not vim.uv.fs_stat(file) then
    return report.error("It is the file that runs, so :write the graph first.")
  end
  local command = vim.list_extend({ server.program(), "run", file }, arguments)
  local names_target = vim.iter(arguments):any(function(argument)
    return vim.startswith(argument, "--target")
  end)
  if options.current.target and not names_target then
    vim.list_extend(command, { "--target", options.current.target })
  end
  require("sdfg.trust").confirm(file, function()
    in_terminal(buffer, command)
  end)
end

return M
