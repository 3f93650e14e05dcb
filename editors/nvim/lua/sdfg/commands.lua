--- The :Sdfg commands.

local options = require("sdfg.options")
local report = require("sdfg.report")

local M = {}

---@return integer? buffer The current graph, or the one whose preview is current.
local function graph()
  local buffer = vim.b.sdfg_graph or vim.api.nvim_get_current_buf()
  local is_graph = vim.api.nvim_buf_is_loaded(buffer) and vim.list_contains({ "sdfgt", "sdfgjson" }, vim.bo[buffer].ft)
  if not is_graph then
    return report.error("This is no graph. Open a .sdfgt, .sdfg or .sdfgz file first.")
  elseif vim.api.nvim_buf_get_name(buffer) == "" then
    return report.error("This graph has no file. Give it one with :write NAME.sdfgt.")
  end
  return buffer
end

---@param start string
---@return string[]
local function targets(start)
  return vim.tbl_filter(function(name)
    return vim.startswith(name, start)
  end, options.TARGETS)
end

---@param act fun(buffer: integer, target: sdfg.Target?, rest: string)
---@return fun(command: vim.api.keyset.create_user_command.command_args)
local function with_target(act)
  return function(command)
    local target = command.fargs[1]
    local mistake = target and options.check_target(target)
    if mistake then
      return report.error(mistake)
    end
    local buffer = graph()
    if buffer then
      act(buffer, target, table.concat(command.fargs, " ", 2))
    end
  end
end

---@param command vim.api.keyset.create_user_command.command_args
local function text(command)
  local path = command.fargs[1] and vim.fs.abspath(command.fargs[1])
  if not path then
    local buffer = graph()
    if not buffer then
      return
    elseif vim.bo[buffer].filetype == "sdfgt" then
      return report.info("This is the graph's text.")
    end
    path = vim.api.nvim_buf_get_name(buffer)
  end
  if vim.fn.filereadable(path) == 0 then
    return report.error(("Cannot read %s. Name a saved graph."):format(path))
  end
  require("sdfg.saved").show(vim.fs.normalize(path, { expand_env = false }))
end

function M.add()
  local add = vim.api.nvim_create_user_command

  local generate = with_target(function(buffer, target, folder)
    require("sdfg.generate").kernels(buffer, target, folder ~= "" and vim.fs.abspath(folder) or nil)
  end)
  add("SdfgGenerate", generate, {
    desc = "Generate the graph's kernels",
    nargs = "*",
    complete = function(start, line, column)
      local is_folder = line:sub(1, column):match("Sdfg%a*%s+%S+%s")
      return is_folder and vim.fn.getcompletion(start, "dir") or targets(start)
    end,
  })

  local preview = with_target(function(buffer, target)
    require("sdfg.preview").open(buffer, target)
  end)
  add("SdfgPreview", preview, { desc = "Show the generated code beside the graph", nargs = "?", complete = targets })

  add("SdfgRun", function(command)
    local buffer = graph()
    if buffer then
      require("sdfg.run").graph(buffer, command.fargs)
    end
  end, { desc = "Compile and run the graph", nargs = "*", complete = "file" })

  for name, kind in pairs({ SdfgReads = "reads", SdfgWrites = "writes" }) do
    add(name, function()
      require("sdfg.accesses").list(vim.api.nvim_get_current_buf(), kind)
    end, { desc = ("List the %s of the name under the cursor"):format(kind) })
  end

  add("SdfgText", text, { desc = "Show a saved graph as text", nargs = "?", complete = "file" })
end

return M
