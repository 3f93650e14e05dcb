--- Runs the snippets of docs/editors.md against a local repository.

local Editor = require("support.editor")
local expect = require("support.expect")
local files = require("support.files")
local graphs = require("support.graphs")

---@type sdfg.Tests
local T = {}

---@param heading string
---@param repository? string
---@return string
local function snippet(heading, repository)
  local page = files.read(files.repository .. "/docs/editors.md")
  local code = assert(page:match("### " .. vim.pesc(heading) .. "\n.-```lua\n(.-)```"))
  return (code:gsub("REPOSITORY_URL", { REPOSITORY_URL = repository }))
end

---@param editor sdfg.Editor
local function expect_working(editor)
  expect.contains(editor:text(), "sdfg moving_average(")
  expect.equal(editor:get("vim.treesitter.highlighter.active[vim.fn.bufnr()] ~= nil"), true)
  editor:type("Gomap (<Esc>")
  editor:finds({ "syntax" })
  editor:type("u:help :SdfgPreview<CR>")
  expect.equal(editor:get("vim.fn.expand('%:t')"), "sdfg.txt")
  expect.lacks(editor:health(), "ERROR")
end

--- A first start installs, a second builds nothing, and an update builds again.
---@param init fun(repository: string): string
---@param clone string Below the editor's data folder.
---@param update string
local function check_manager(init, clone, update)
  local repository = files.unbuilt()
  local options = { init = init(repository), files = { ["a.sdfgz"] = graphs.SAVED }, arguments = { "a.sdfgz" } }
  local first = Editor.start(options)
  expect_working(first)
  local calls = first.home .. "/.local/share/nvim/" .. clone .. "/target/calls"

  local second = Editor.start(vim.tbl_extend("force", options, { home = first.home }))
  expect_working(second)
  expect.equal(#vim.fn.readfile(calls), 1)
  files.commit(repository)
  second:type(":lua " .. update .. "<CR>")
  expect.equal(#vim.fn.readfile(calls), 2)
end

T["with lazy.nvim"] = function()
  local lazy = vim.fs.abspath(assert(vim.env.LAZY_NVIM, "set LAZY_NVIM to a copy of lazy.nvim"))
  check_manager(function(repository)
    local spec = snippet("With lazy.nvim", repository)
    return ("vim.opt.runtimepath:prepend(%q)\nrequire('lazy').setup({ spec = { %s } })"):format(lazy, spec)
  end, "lazy/sdfg", "require('lazy').update({ plugins = { 'sdfg' }, wait = true, show = false })")
end

if vim.fn.has("nvim-0.12") == 1 then
  T["with vim.pack"] = function()
    check_manager(function(repository)
      return snippet("With vim.pack", repository)
    end, "site/pack/core/opt/sdfg", "vim.pack.update(nil, { force = true })")
  end
end

T["the documented options are the defaults"] = function()
  local init = Editor.init_with(files.built()) .. "_G.before = require('sdfg.options').current\n" .. snippet("Options")
  local editor = Editor.start({ init = init })
  expect.equal(editor:get("require('sdfg.options').current"), editor:get("before"))
  expect.equal(editor:get("messages"), {})
end

T["the real cargo takes the build's arguments for the server in release mode"] = function()
  local command = vim.split("cargo " .. vim.fn.readfile(files.built() .. "/target/calls")[1], " ")
  -- This prints the plan, and compiles nothing.
  vim.list_extend(command, { "--unit-graph", "-Zunstable-options" })
  local plan = vim.json.decode(files.run(command, { cwd = files.repository, env = { RUSTC_BOOTSTRAP = "1" } }))
  local root = plan.units[plan.roots[1] + 1]
  expect.equal(
    { #plan.roots, root.target.name, root.target.kind, root.profile.name },
    { 1, "sdfg", { "bin" }, "release" }
  )
end

T["a build that fails says why"] = function()
  ---@param env table<string, string>
  ---@return string
  local function failure(env)
    local build = { vim.v.progpath, "-l", files.unbuilt() .. "/editors/nvim/build.lua" }
    local result = vim.system(build, { env = vim.tbl_extend("force", { PATH = files.PATH }, env) }):wait()
    expect.equal(result.code, 1)
    return result.stderr
  end
  expect.contains(failure({ CC = "no-such-cc" }), "Install a C compiler")
  expect.contains(failure({ CARGO_FAILS = "no space left" }), "error: no space left")
end

return T
