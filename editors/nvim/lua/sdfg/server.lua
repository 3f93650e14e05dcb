--- Finds and starts the language server, and sends it commands.

local options = require("sdfg.options")
local paths = require("sdfg.paths")
local report = require("sdfg.report")

local M = {}

--- Reading a huge graph has no fair limit; CTRL-C ends the wait.
local FOREVER_MS = 2 ^ 31 - 1
--- A longer wait is announced.
local QUIET_MS = 1000
local TIMED_OUT = -1

local has_warned = false

---@return string
function M.program()
  if options.current.server then
    return vim.fs.normalize(options.current.server)
  end
  local built = paths.repository .. "/target/release/sdfg"
  return vim.fn.executable(built) == 1 and built or "sdfg"
end

---@return string? problem with what to do about it
function M.problem()
  local program = M.program()
  if vim.fn.executable(program) == 1 then
    return nil
  elseif options.current.server then
    return ("The server `%s` is not a program. Correct the option `server` (:help sdfg-options)."):format(program)
  end
  return "The server was not found. Put `sdfg` on your PATH, or build it and restart: " .. paths.build_command
end

function M.warn_if_missing()
  local problem = not has_warned and M.problem()
  if problem then
    has_warned = true
    report.warn(problem)
  end
end

---@return table
function M.settings()
  return {
    target = options.current.target,
    inlayHints = options.current.inlay_hints,
    lenses = options.current.lenses,
    clientCommands = { "sdfgt.generate", "sdfgt.run" },
  }
end

function M.reconfigure()
  -- Makes Neovim read lsp/sdfg.lua again.
  vim.lsp.config("sdfg", {})
  for _, client in ipairs(vim.lsp.get_clients({ name = "sdfg" })) do
    client.settings = { sdfg = M.settings() }
    client:notify("workspace/didChangeConfiguration", { settings = client.settings })
    vim.iter(pairs(client.attached_buffers)):each(require("sdfg.lenses").refresh)
  end
end

---@param buffer integer
---@return vim.lsp.Client?
local function attached(buffer)
  return vim.iter(vim.lsp.get_clients({ name = "sdfg", bufnr = buffer })):find(function(client)
    return not client:is_stopped()
  end)
end

--- Waits for `is_done`, for as long as the server lives.
---@param client vim.lsp.Client
---@param is_done fun(): boolean
---@return string? failure
local function wait(client, is_done)
  local function has_ended()
    return is_done() or client.rpc.is_closing() or not vim.lsp.get_client_by_id(client.id)
  end
  local ended, cause = vim.wait(QUIET_MS, has_ended, 5)
  if cause == TIMED_OUT then
    vim.api.nvim_echo({ { "sdfg: Working… CTRL-C cancels." } }, false, {})
    vim.cmd.redraw()
    ended = vim.wait(FOREVER_MS, has_ended, 5)
    vim.api.nvim_echo({ { "" } }, false, {})
    vim.cmd.redraw()
  end
  if not ended then
    return "Interrupted."
  elseif not is_done() then
    return "The server has stopped. Try again, or see :checkhealth sdfg."
  end
end

--- The buffer's server. If it has none, one is started and not yet attached.
---@param buffer integer
---@return vim.lsp.Client? client
---@return string? failure
function M.start(buffer)
  local client = attached(buffer)
  if client then
    return client
  end
  local problem = M.problem()
  if problem then
    return nil, problem
  end
  local config = vim.deepcopy(assert(vim.lsp.config.sdfg, "lsp/sdfg.lua is missing"))
  config.root_dir = vim.fs.root(paths.file_of(buffer), config.root_markers)
  client = vim.lsp.get_client_by_id(vim.lsp.start(config, { attach = false }) or -1)
  if not client then
    return nil, "The server did not start. See :checkhealth sdfg."
  end
  local failure = wait(client, function()
    return client.initialized == true
  end)
  return not failure and client or nil, failure
end

--- The server that holds the buffer's unsaved text. Reports why if there is none.
---@param buffer integer
---@return vim.lsp.Client?
function M.attach(buffer)
  local client, failure = M.start(buffer)
  if client then
    vim.lsp.buf_attach_client(buffer, client.id)
  else
    report.error(failure or "")
  end
  return client
end

---@param buffer integer
function M.detach(buffer)
  for _, client in ipairs(vim.lsp.get_clients({ name = "sdfg", bufnr = buffer })) do
    vim.lsp.buf_detach_client(buffer, client.id)
  end
end

--- Sends the buffer's pending edits first.
---@param client vim.lsp.Client
---@param buffer integer
---@param command string
---@param argument table
---@param on_answer fun(failure: lsp.ResponseError?, result: any)
---@return integer? request
function M.execute(client, buffer, command, argument, on_answer)
  local params = { command = command, arguments = { argument } }
  return select(2, client:request("workspace/executeCommand", params, on_answer, buffer))
end

---@param client vim.lsp.Client
---@param buffer integer
---@param command string
---@param argument table
---@return lsp.ResponseError? failure
---@return any result
function M.execute_and_wait(client, buffer, command, argument)
  local answer ---@type { failure: lsp.ResponseError?, result: any }?
  local request = M.execute(client, buffer, command, argument, function(failure, result)
    answer = { failure = failure, result = result }
  end)
  local failure = wait(client, function()
    return answer ~= nil
  end)
  if answer then
    return answer.failure, answer.result
  elseif request then
    client:cancel_request(request)
  end
  return { code = vim.lsp.protocol.ErrorCodes.RequestCancelled, message = failure or "" }
end

--- The errors in the graph that made a command fail.
---@param failure lsp.ResponseError
---@return lsp.Diagnostic[]?
function M.errors_of(failure)
  return type(failure.data) == "table" and failure.data.diagnostics or nil
end

return M
