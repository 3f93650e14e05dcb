--- A headless Neovim in an empty folder, which gets keys as from a user.

local expect = require("support.expect")
local files = require("support.files")

---@class sdfg.Editor
---@field job integer
---@field folder string
---@field home string
local Editor = {}
Editor.__index = Editor

---@class sdfg.EditorOptions
---@field init? string Its init.lua. By default, the built plugin is on 'runtimepath'.
---@field files? table<string, string> What its folder holds.
---@field arguments? string[]
---@field home? string That of an earlier editor.
---@field folder? string
---@field env? table<string, string>

local open = {} ---@type sdfg.Editor[]

--- Notes messages and questions, and answers those with the choice that contains `g:answer`.
local LISTEN = [[
_G.messages = {}
vim.notify = function(message) table.insert(messages, message) end
vim.ui.select = function(items, options, on_choice)
  table.insert(messages, options.prompt)
  on_choice(vim.iter(items):find(function(item)
    return (options.format_item or tostring)(item):find(vim.g.answer or "\n", 1, true)
  end))
end
]]

---@param repository string
---@return string init.lua
function Editor.init_with(repository)
  return ("vim.opt.runtimepath:append(%q)\n"):format(repository .. "/editors/nvim")
end

---@param options sdfg.EditorOptions
---@return sdfg.Editor
function Editor.start(options)
  local folder, home = options.folder or files.folder(), options.home or files.folder()
  for name, text in pairs(options.files or {}) do
    files.write(folder .. "/" .. name, text)
  end
  vim.fn.mkdir(home .. "/.config/nvim", "p")
  files.write(home .. "/.config/nvim/init.lua", LISTEN .. (options.init or Editor.init_with(files.built())))
  local env = vim.tbl_extend("force", { HOME = home, PATH = files.PATH, SDFG = files.sdfg }, options.env or {})
  local command = vim.list_extend({ vim.v.progpath, "--embed", "--headless", "-n" }, options.arguments or {})
  local job = vim.fn.jobstart(command, { rpc = true, cwd = folder, clear_env = true, env = env })
  local editor = setmetatable({ job = job, folder = folder, home = home }, Editor)
  table.insert(open, editor)
  expect.soon(function()
    expect.equal(editor:get("vim.v.vim_did_enter"), 1)
  end)
  return editor
end

--- Opens one file, and waits for the server.
---@param name string
---@param text string
---@return sdfg.Editor
function Editor.editing(name, text)
  local editor = Editor.start({ files = { [name] = text }, arguments = { name } })
  editor:wait_for_server()
  return editor
end

function Editor.expect_no_traces()
  for _, editor in ipairs(open) do
    expect.lacks(editor:get("vim.fn.execute('messages')"), "stack traceback")
  end
end

---@return string
function Editor.last_messages()
  return open[1] and select(2, pcall(open[#open].get, open[#open], "table.concat(messages, '\\n')")) or ""
end

function Editor.close_all()
  for _, editor in ipairs(open) do
    pcall(vim.rpcnotify, editor.job, "nvim_input", "<C-\\><C-n>:qall!<CR>")
    if vim.fn.jobwait({ editor.job }, 5000)[1] == -1 then
      vim.fn.jobstop(editor.job)
    end
  end
  open = {}
end

---@param expression string Lua, which finds the other arguments in `...`.
---@return any
function Editor:get(expression, ...)
  return vim.rpcrequest(self.job, "nvim_exec_lua", "return " .. expression, { ... })
end

--- Returns when the keys have had their effect, which the editor's own waits for the server would hide.
---@param keys string
function Editor:type(keys)
  self:get("vim.api.nvim_set_var('typed', false)")
  vim.rpcrequest(self.job, "nvim_input", keys .. "<Cmd>let g:typed = v:true<CR>")
  expect.soon(function()
    expect.equal(self:get("vim.g.typed"), true)
  end)
end

--- Puts the cursor on the first place with that text.
---@param text string
function Editor:go_to(text)
  self:type("gg0")
  assert(self:get("vim.fn.search('\\\\V' .. ..., 'c')", text) > 0, "no " .. text)
  self:type("<Ignore>")
end

---@param buffer? integer
---@return string
function Editor:text(buffer)
  return table.concat(self:get("vim.api.nvim_buf_get_lines(..., 0, -1, true)", buffer or 0), "\n") .. "\n"
end

---@param name string
---@return string
function Editor:path(name)
  return self.folder .. "/" .. name
end

function Editor:wait_for_server()
  expect.soon(function()
    expect.equal(self:get("#vim.lsp.get_clients({ name = 'sdfg', bufnr = 0 })"), 1)
  end)
end

--- Waits for a message, and forgets it and those before it.
---@param part string
---@return string messages
function Editor:told(part)
  local messages = ""
  expect.soon(function()
    messages = self:get("table.concat(messages, '\\n')")
    expect.contains(messages, part)
  end)
  self:get("rawset(_G, 'messages', {}) and nil")
  return messages
end

---@param codes string[] Those of the current buffer's diagnostics.
function Editor:finds(codes)
  expect.soon(function()
    expect.equal(self:get("vim.tbl_map(function(found) return found.code end, vim.diagnostic.get(0))"), codes)
  end)
end

--- Waits for that text among the buffer's hints and lenses.
---@param part string
---@param check? fun(text: string, part: string)
function Editor:shows(part, check)
  expect.soon(function()
    local marks = self:get("vim.cmd.redraw() and vim.api.nvim_buf_get_extmarks(0, -1, 0, -1, { details = true })")
    local function words(mark)
      return vim.inspect({ mark[4].virt_text, mark[4].virt_lines })
    end
    (check or expect.contains)(vim.iter(marks):map(words):join(" "), part)
  end)
end

---@return string text of the hover at the cursor
function Editor:hover()
  self:type("K")
  local window
  expect.soon(function()
    window = self:get("assert(vim.b.lsp_floating_preview)")
  end)
  return self:text(self:get("vim.api.nvim_win_get_buf(...)", window))
end

---@return string
function Editor:health()
  self:type(":checkhealth sdfg<CR>")
  expect.soon(function()
    expect.contains(self:text(), "Trusted folders")
  end)
  return self:text()
end

return Editor
