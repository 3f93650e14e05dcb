local Editor = require("support.editor")
local expect = require("support.expect")
local graphs = require("support.graphs")

---@type sdfg.Tests
local T = {}

local GRAPH = 1

---@param editor sdfg.Editor
---@param part string
---@return integer buffer
local function code_with(editor, part)
  local buffer
  expect.soon(function()
    buffer = editor:get("vim.fn.bufnr('sdfg-preview://')")
    expect.contains(editor:text(buffer), part)
  end)
  return buffer
end

---@param editor sdfg.Editor
---@param part string
local function titled(editor, part)
  expect.soon(function()
    expect.contains(editor:get("vim.wo[vim.fn.win_getid(2)].winbar"), part)
  end)
end

---@param editor sdfg.Editor
---@param buffer integer
---@return string
local function highlighted(editor, buffer)
  local expression = "vim.api.nvim_buf_get_extmarks(..., vim.api.nvim_get_namespaces()['sdfg.preview'], 0, -1, %s)"
  local pieces = {}
  for _, mark in ipairs(editor:get(expression:format("{ details = true }"), buffer)) do
    local range = { mark[2], mark[3], mark[4].end_row, mark[4].end_col, vim.empty_dict() }
    vim.list_extend(pieces, editor:get("vim.api.nvim_buf_get_text(...)", buffer, unpack(range)))
  end
  return table.concat(pieces, "\n")
end

T["it follows edits, and keeps the last good code"] = function()
  local editor = Editor.editing("a.sdfgt", graphs.SCALE)
  editor:type(":SdfgPreview<CR>")
  local code = code_with(editor, "17")
  editor:type(":%s/17/4242/<CR>")
  code_with(editor, "4242")
  editor:type(":%s/4242/missing[0]/<CR>")
  titled(editor, "Out of date: line 5")
  expect.contains(editor:text(code), "4242")
  editor:type(":edit!<CR>")
  titled(editor, "scale.cpp")
  expect.lacks(editor:text(code), "4242")
  expect.equal(vim.fn.readdir(editor.folder), { "a.sdfgt" })
end

T["it highlights and jumps both ways"] = function()
  -- As an argument, `half` keeps a loop of its own.
  local graph = graphs.SCALE:gsub("%) {\n  transient (half[^\n]*)", ", %1) {\n")
  local editor = Editor.editing("a.sdfgt", graph:gsub("  map i in 1:N {\n", "%0    # 😀\n") .. "")
  editor:type(":SdfgPreview<CR>")
  local code = code_with(editor, "17")
  editor:type("6G0")
  expect.soon(function()
    expect.contains(highlighted(editor, code), "17")
  end)
  expect.lacks(highlighted(editor, code), "for (")
  editor:go_to("map i in 1")
  expect.soon(function()
    expect.contains(highlighted(editor, code), "for (")
  end)

  editor:type("6G:SdfgPreview<CR>")
  expect.equal(editor:get("vim.fn.bufnr()"), code)
  expect.contains(editor:get("vim.fn.getline('.')"), "17")
  editor:go_to("/ 2")
  expect.soon(function()
    expect.equal(highlighted(editor, GRAPH), "half[i] = A[i] / 2")
  end)
  editor:type("<CR>")
  expect.equal(editor:get("{ vim.fn.bufnr(), vim.fn.line('.'), vim.fn.col('.') }"), { GRAPH, 3, 18 })
end

T["it says when a target has no code for the graph"] = function()
  local editor = Editor.editing("a.sdfgt", graphs.CIRCUIT)
  editor:type(":SdfgPreview intel<CR>")
  titled(editor, "No code")
end

T["it shows each file, closes, and ends with its graph"] = function()
  local editor = Editor.editing("a.sdfgz", graphs.SAVED)
  editor:type(":SdfgPreview<CR>")
  code_with(editor, "0.9")
  editor:type("<C-w>l[f")
  expect.lacks(editor:text(), "0.9")
  editor:type("]f")
  expect.contains(editor:text(), "0.9")
  editor:type("q")
  expect.equal(editor:get("vim.fn.winnr('$')"), 1)
  expect.equal(highlighted(editor, GRAPH), "")

  editor:type(":SdfgPreview xilinx<CR>")
  code_with(editor, "#pragma HLS")
  editor:type(":SdfgPreview cpu<CR>")
  local code = code_with(editor, "0.9")
  editor:type(":bdelete<CR>")
  expect.soon(function()
    expect.equal(editor:get("vim.fn.bufexists(...)", code), 0)
  end)
end

return T
