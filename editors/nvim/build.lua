-- Builds the parser, the help tags and the server. Plugin managers run this file, and so does `nvim -l build.lua`.

local plugin = vim.fs.dirname(vim.fs.abspath(debug.getinfo(1, "S").source:sub(2)))
local repository = vim.fs.dirname(vim.fs.dirname(plugin))

-- lazy.nvim runs a build in a coroutine, and shows what it yields. Its shell builds end after two minutes: too soon.
local thread, is_main = coroutine.running()
local can_yield = thread ~= nil and not is_main

---@param line string
local function show(line)
  if can_yield then
    coroutine.yield(line)
  else
    vim.api.nvim_echo({ { ("sdfg: " .. line):sub(1, vim.v.echospace) } }, false, {})
    vim.cmd.redraw()
  end
end

---@param command string[]
---@param needs string What to install if the program is missing.
local function run(command, needs)
  if vim.fn.executable(command[1]) == 0 then
    error(("sdfg: `%s` was not found. Install %s, then run: nvim -l %s/build.lua"):format(command[1], needs, plugin), 0)
  end
  local log, shown, status = "", 0, nil ---@type string, integer, vim.SystemCompleted?
  local function collect(_, data)
    log = log .. (data or "")
  end
  local process = vim.system(command, { cwd = repository, stdout = collect, stderr = collect }, function(result)
    status = result
  end)
  while not status do
    if can_yield then
      coroutine.yield()
    elseif select(2, vim.wait(50)) == -2 then
      process:kill("sigterm")
    end
    local latest = log:sub(shown + 1):match("([^\n]+)\n$")
    if latest then
      shown = #log
      show(vim.trim(latest))
    end
  end
  if status.code ~= 0 or status.signal ~= 0 then
    error(("sdfg: `%s` failed:\n%s"):format(table.concat(command, " "), log:sub(-4000)), 0)
  end
end

local function build_parser()
  local parser = plugin .. "/parser/sdfg.so"
  vim.fn.mkdir(vim.fs.dirname(parser), "p")
  local command = vim.split(vim.env.CC or "cc", " ", { trimempty = true })
  vim.list_extend(command, { "-shared", "-fPIC", "-O2", "-Igrammar/src", "-o", parser .. ".new" })
  run(vim.list_extend(command, { "grammar/src/parser.c", "grammar/src/scanner.c" }), "a C compiler")
  -- Writing over a library would crash each Neovim that has loaded it.
  assert(vim.uv.fs_rename(parser .. ".new", parser))
end

vim.cmd.helptags({ plugin .. "/doc", magic = { file = false, bar = false } })
show("building the parser")
build_parser()
show("building the server, which takes some minutes")
run({ "cargo", "build", "--release", "--locked", "--package", "sdfg", "--target-dir", "target" }, "Rust")
show("built")
