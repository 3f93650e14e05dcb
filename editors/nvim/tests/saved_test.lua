local Editor = require("support.editor")
local expect = require("support.expect")
local files = require("support.files")
local graphs = require("support.graphs")

---@type sdfg.Tests
local T = {}

local EDIT = ":%s/0\\.9 /0.75 /<CR>"
local EDITED = "0.75 * smooth[i - 1]"

---@param editor sdfg.Editor
---@param name string
local function expect_edit_in(editor, name)
  local bytes = files.read(editor:path(name))
  local json = bytes:sub(1, 1) == "{" and bytes or graphs.unzipped(bytes)
  expect.contains(files.as_text(editor:path(name)), EDITED)
  expect.contains(json, graphs.GUID)
end

---@param editor sdfg.Editor
local function stop_server(editor)
  editor:get("vim.lsp.get_clients()[1]:stop(true)")
  expect.soon(function()
    expect.equal(editor:get("#vim.lsp.get_clients()"), 0)
  end)
end

T["a .sdfgz is text, with diagnostics on its lines, and :write merges it"] = function()
  local editor = Editor.editing("a.sdfgz", graphs.SAVED)
  local text = files.as_text(editor:path("a.sdfgz"))
  editor:type("u:write<CR>")
  expect.equal(editor:text(), text)
  expect.equal(files.read(editor:path("a.sdfgz")), graphs.SAVED)

  editor:type(":%s/signal\\[0]/signal[N]/<CR>")
  editor:finds({ "out-of-bounds" })
  expect.equal(editor:get("vim.diagnostic.get(0)[1].lnum + 1"), editor:get("vim.fn.line('.')"))
  editor:type("u" .. EDIT .. ":write<CR>")
  expect.equal(editor:get("vim.bo.modified"), false)
  expect_edit_in(editor, "a.sdfgz")
  expect.equal(files.read(editor:path("a.sdfgz")):sub(1, 2), "\31\139")

  editor:type(":%s/0\\.1 /0.25 /<CR>:write<CR>:SdfgGenerate<CR>")
  editor:told("files in moving_average.generated")
  expect.contains(files.as_text(editor:path("a.sdfgz")), EDITED .. " + 0.25")
end

T["a syntax error stops :wq, and :edit! reloads"] = function()
  local editor = Editor.editing("a.sdfgz", graphs.SAVED)
  local text = editor:text()
  editor:type("Gomap (<Esc>:wq<CR>")
  expect.contains(editor:told("Nothing was saved"), ":write NAME.sdfgt")
  expect.equal(editor:get("vim.bo.modified"), true)
  expect.equal(files.read(editor:path("a.sdfgz")), graphs.SAVED)
  for _, command in ipairs({ "wq!", "xall!", "wq! b.sdfgz" }) do
    vim.rpcrequest(editor.job, "nvim_input", ":" .. command .. "<CR>")
    editor:told("expected `sdfg`")
  end
  editor:type(":write rescued.sdfgt<CR>")
  expect.equal(files.read(editor:path("rescued.sdfgt")), text .. "map (\n")

  editor:type(":edit!<CR>")
  expect.equal(editor:text(), text)
  editor:finds({})
  editor:type("Gomap (<Esc>")
  editor:finds({ "syntax" })
  editor:type("u" .. EDIT .. ":write<CR>")
  expect_edit_in(editor, "a.sdfgz")
end

T["a change on disk is kept until :write!"] = function()
  local editor = Editor.editing("a.sdfgz", graphs.SAVED)
  local theirs = graphs.unzipped(graphs.SAVED):gsub("0%.1 ", "0.125 ")
  files.write(editor:path("a.sdfgz"), theirs)
  editor:type(EDIT .. ":write<CR>")
  editor:told(":write! saves this text anyway")
  stop_server(editor)
  editor:type(":write<CR>")
  editor:told(":write! saves this text anyway")
  expect.equal({ editor:get("vim.bo.modified"), files.read(editor:path("a.sdfgz")) }, { true, theirs })
  editor:type(":write!<CR>")
  expect_edit_in(editor, "a.sdfgz")
end

T["an edit outlives the server"] = function()
  local editor = Editor.editing("a.sdfgz", graphs.SAVED)
  editor:type(EDIT)
  stop_server(editor)
  editor:type(":write<CR>")
  expect_edit_in(editor, "a.sdfgz")
  editor:wait_for_server()
end

T["another name gets JSON with the metadata, and is replaced only with !"] = function()
  local editor = Editor.editing("a.sdfgz", graphs.SAVED)
  files.write(editor:path("taken.sdfg"), "mine")
  editor:type(EDIT .. ":write b.sdfgz<CR>:write taken.sdfg<CR>")
  expect.contains(editor:get("vim.v.errmsg"), "E13")
  expect.equal(files.read(editor:path("taken.sdfg")), "mine")
  editor:type(":write! taken.sdfg<CR>:1,2write! a.sdfgz<CR>")
  editor:told("is written whole")
  expect_edit_in(editor, "b.sdfgz")
  expect_edit_in(editor, "taken.sdfg")
  expect.equal({ editor:get("vim.bo.modified"), files.read(editor:path("a.sdfgz")) }, { true, graphs.SAVED })
end

T[":saveas moves on to the new file"] = function()
  local editor = Editor.editing("a.sdfgz", graphs.SAVED)
  editor:type(":saveas b.sdfgz<CR>" .. EDIT .. ":write<CR>")
  expect_edit_in(editor, "b.sdfgz")
  editor:type(":saveas c.sdfgt<CR>Go# mine<Esc>:write<CR>")
  expect.equal(files.read(editor:path("c.sdfgt")), editor:text())
  editor:type("omap (<Esc>")
  editor:finds({ "syntax" })
  expect.equal(files.read(editor:path("a.sdfgz")), graphs.SAVED)
end

T["text becomes a new .sdfgz"] = function()
  local editor = Editor.editing("a.sdfgt", graphs.SCALE)
  editor:type(":write b.sdfgz<CR>:%yank<CR>:edit c.sdfgz<CR>P:write<CR>:%s/17/18/<CR>:write<CR>")
  expect.contains(graphs.unzipped(files.read(editor:path("b.sdfgz"))), '"MapEntry"')
  expect.contains(graphs.unzipped(files.read(editor:path("c.sdfgz"))), '"MapEntry"')
  expect.contains(files.as_text(editor:path("c.sdfgz")), "+ 18")
end

T[":SdfgText edits JSON of any name, which follows in its window"] = function()
  local name = "é 100% #1 | $HOME.sdfg"
  local editor = Editor.editing(name, graphs.unzipped(graphs.SAVED))
  editor:type(":split<CR>:SdfgText<CR>")
  expect.equal(editor:text(), files.as_text(editor:path(name)))
  editor:type("Gomap (<Esc>")
  editor:finds({ "syntax" })
  editor:type("u" .. EDIT .. ":write<CR>")
  expect_edit_in(editor, name)
  expect.soon(function()
    expect.contains(editor:text(1), "0.75")
  end)
  editor:type(":SdfgGenerate<CR>")
  editor:told("files in moving_average.generated")
end

T[":SdfgText with a file never loads the JSON"] = function()
  local editor = Editor.start({ files = { ["a b.sdfg"] = graphs.unzipped(graphs.SAVED) } })
  editor:type(":SdfgText a\\ b.sdfg<CR>" .. EDIT .. ":write<CR>")
  expect_edit_in(editor, "a b.sdfg")
  expect.equal(editor:get("vim.fn.bufloaded('a b.sdfg')"), 0)
end

T["a compressed .sdfg is text too"] = function()
  local editor = Editor.editing("a.sdfg", graphs.SAVED)
  editor:type(":edit<CR>" .. EDIT .. ":write<CR>")
  expect_edit_in(editor, "a.sdfg")
  expect.equal(files.read(editor:path("a.sdfg")):sub(1, 2), "\31\139")
end

T[":view, JSON saved as .sdfgz, and another plugin's URL are respected"] = function()
  local editor = Editor.editing("a.sdfg", graphs.unzipped(graphs.SAVED))
  editor:type(":saveas b.sdfgz<CR>" .. EDIT .. ":write<CR>")
  expect_edit_in(editor, "b.sdfgz")
  editor:type(":bwipeout<CR>:view b.sdfgz<CR>")
  expect.equal(editor:get("vim.bo.readonly"), true)
  editor:type(":autocmd BufReadCmd other://* call setline(1, 'theirs')<CR>:edit other://c.sdfgz<CR>")
  expect.equal({ editor:text(), editor:get("vim.bo.buftype") }, { "theirs\n", "" })
end

T["the server's places lead into the text"] = function()
  local editor =
    Editor.start({ files = { ["é 1.sdfg"] = graphs.unzipped(graphs.SAVED), ["é 2.sdfgz"] = graphs.SAVED } })
  for _, name in ipairs({ "é 1.sdfg", "é 2.sdfgz" }) do
    editor:type(":SdfgText " .. name .. "<CR>")
    local buffer = editor:get("vim.fn.bufnr()")
    editor:go_to("signal[i]")
    editor:type(":lua vim.lsp.buf.definition()<CR>")
    expect.soon(function()
      expect.equal(editor:get("{ vim.fn.bufnr(), vim.fn.line('.') }"), { buffer, 3 })
    end)
    editor:type(":lua vim.lsp.buf.rename('noisy')<CR>")
    expect.soon(function()
      expect.contains(editor:text(buffer), "noisy[i]")
    end)
    editor:type(":write<CR>")
    expect.contains(files.as_text(editor:path(name)), "noisy[i]")
  end
end

T["a damaged file is never replaced"] = function()
  local damaged = graphs.SAVED:sub(1, 200)
  local editor = Editor.start({ files = { ["a.sdfgz"] = damaged }, arguments = { "a.sdfgz" } })
  editor:told("Cannot show a.sdfgz")
  editor:type(":write!<CR>")
  editor:told("nothing to write")
  expect.equal(files.read(editor:path("a.sdfgz")), damaged)
  files.write(editor:path("a.sdfgz"), graphs.SAVED)
  editor:type(":edit<CR>" .. EDIT .. ":write<CR>")
  expect_edit_in(editor, "a.sdfgz")
end

return T
