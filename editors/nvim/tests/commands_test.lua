local Editor = require("support.editor")
local expect = require("support.expect")
local files = require("support.files")
local graphs = require("support.graphs")

---@type sdfg.Tests
local T = {}

---@param editor sdfg.Editor
---@param part string
local function terminal_shows(editor, part)
  expect.soon(function()
    expect.contains(editor:text(editor:get("vim.fn.winbufnr(vim.fn.winnr('$'))")), part)
  end)
end

T["a target that cannot run the graph suggests another"] = function()
  local editor = Editor.editing("a.sdfgt", graphs.CIRCUIT)
  editor:type(":SdfgGenerate intel<CR>")
  editor:told("choose another target")
end

T["generating completes its arguments, and says what to do about each failure"] = function()
  local editor = Editor.editing("a.sdfgt", graphs.SCALE)
  vim.fn.mkdir(editor:path("out put"))
  expect.equal(editor:get("vim.fn.getcompletion('SdfgGenerate c', 'cmdline')"), { "cpu", "cuda" })
  expect.equal(editor:get("vim.fn.getcompletion('SdfgGenerate cpu o', 'cmdline')"), { "out put/" })
  editor:type(":SdfgGenerate gpu<CR>")
  editor:told("The targets are auto, cpu")

  -- Permissions would not stop root.
  files.write(editor:path("scale.generated"), "")
  editor:type(":SdfgGenerate<CR>")
  expect.contains(editor:told(":SdfgGenerate auto FOLDER"), "scale.generated")
  editor:type(":SdfgGenerate auto out put<CR>")
  editor:told("files in out put")
  expect.contains(files.read(editor:path("out put/scale.h")), "__program_scale")

  editor:type(":enew<CR>:SdfgGenerate<CR>")
  editor:told("Open a .sdfgt")
end

T["nothing runs until it is allowed, once or for the folder"] = function()
  local name = "a; b $(c) %.sdfgt"
  local editor = Editor.editing(name, graphs.SCALE)
  editor:type(":let g:answer = 'Cancel'<CR>:SdfgRun<CR>")
  editor:told("may hold any code")
  expect.equal({ editor:get("vim.fn.winnr('$')"), vim.fn.isdirectory(editor.home .. "/.cache/sdfg") }, { 1, 0 })

  editor:type(":let g:answer = 'once'<CR>:SdfgRun -D N=5<CR>")
  editor:told("may hold any code")
  terminal_shows(editor, "B: float64[5]")
  expect.equal(vim.fn.isdirectory(editor.home .. "/.cache/sdfg"), 1)
  editor:type(":let g:answer = 'Always'<CR>:SdfgRun -D N=6<CR>")
  editor:told("may hold any code")
  terminal_shows(editor, "B: float64[6]")
  expect.equal(editor:get("vim.fn.winnr('$')"), 2)

  local later = Editor.start({ home = editor.home, folder = editor.folder, arguments = { name } })
  later:type(":SdfgRun -D N=7<CR>")
  terminal_shows(later, "B: float64[7]")
  later:type("o<Esc>:SdfgRun<CR>")
  expect.lacks(later:told(":write the graph first"), "may hold any code")

  local elsewhere = Editor.start({ home = editor.home, files = { [name] = graphs.SCALE }, arguments = { name } })
  elsewhere:type(":SdfgRun<CR>")
  elsewhere:told("may hold any code")
end

T["a built plugin is healthy, and has help for each command"] = function()
  local editor = Editor.editing("a.sdfgt", graphs.SCALE)
  local health = editor:health()
  expect.contains(health, "OK Running")
  expect.contains(health, "OK The parser reads `indents.scm`")
  expect.lacks(health, "ERROR")
  expect.lacks(health, "WARNING")
  local commands = editor:get("vim.fn.getcompletion('Sdfg', 'command')")
  expect.equal(#commands, 6)
  for _, command in ipairs(commands) do
    editor:type(":help :" .. command .. "<CR>")
    expect.contains(editor:get("vim.fn.getline('.')"), "*:" .. command .. "*")
  end
end

T["without server and parser, each use says how to build them"] = function()
  local editor = Editor.start({
    init = Editor.init_with(files.unbuilt()),
    files = { ["a.sdfgt"] = graphs.SCALE, ["b.sdfgz"] = graphs.SAVED },
    arguments = { "a.sdfgt" },
  })
  expect.contains(editor:told("The server was not found"), "The parser is not built")
  for _, command in ipairs({ "SdfgGenerate", "SdfgPreview", "SdfgRun", "edit b.sdfgz" }) do
    editor:type(":" .. command .. "<CR>")
    expect.contains(editor:told("The server was not found"), "editors/nvim/build.lua")
  end
  editor:type(":write!<CR>")
  expect.equal(files.read(editor:path("b.sdfgz")), graphs.SAVED)
  local health = editor:health()
  expect.contains(health, "ERROR The server was not found")
  expect.contains(health, "ERROR The parser is not built")
end

T["the server comes from the path or the options, whose mistakes are named"] = function()
  local folder, init = files.folder(), Editor.init_with(files.unbuilt())
  assert(vim.uv.fs_symlink(files.sdfg, folder .. "/sdfg"))
  Editor.start({ init = init, env = { PATH = folder }, arguments = { "a.sdfgt" } }):wait_for_server()

  local setup = "require('sdfg').setup({ server = '/no/sdfg', target = 'gpu', lens = 1, lenses = { cost = false } })"
  local editor = Editor.start({ init = init .. setup, arguments = { "a.sdfgt" } })
  local messages = editor:told("Correct the option `server`")
  expect.contains(messages, "no target `gpu`")
  expect.contains(messages, "no option `lens`")
  expect.contains(messages, "`lenses` must be like")
  editor:get("require('sdfg').setup({ server = ... })", files.sdfg)
  editor:type(":edit<CR>")
  editor:wait_for_server()
end

return T
