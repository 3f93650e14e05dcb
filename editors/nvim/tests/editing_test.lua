local Editor = require("support.editor")
local expect = require("support.expect")
local files = require("support.files")
local graphs = require("support.graphs")

---@type sdfg.Tests
local T = {}

T["a storage mistake is seen, explained and fixed, and the kernels are generated"] = function()
  local editor = Editor.editing("a.sdfgt", "")
  editor:type("isdfg double(A: float64[N] @GPU_Global) {<CR>transient two: float64[N] @CPU_Heap<CR>")
  editor:type("map i in 0:N @GPU_Device { two[i] = 2 * A[i] }<CR>copy two -> A<CR>}<Esc>")
  editor:finds({ "inaccessible-storage" })

  editor:type("gg]d")
  expect.equal(editor:get("{ vim.fn.line('.'), vim.fn.expand('<cword>') }"), { 3, "two" })
  expect.contains(editor:hover(), "CPU_Heap")

  editor:type(":SdfgGenerate cpu<CR>")
  local refusal = editor:told("Nothing was generated")
  expect.contains(refusal, "a.sdfgt:3:")
  expect.contains(refusal, "gra offers its fixes")

  editor:type(":let g:answer = 'Store `two` in GPU_Global'<CR>gra")
  editor:finds({})
  expect.contains(editor:text(), "\n  transient two: float64[N] @GPU_Global\n")

  editor:type(":SdfgGenerate cpu<CR>")
  editor:told("files in double.generated")
  expect.contains(files.read(editor:path("double.generated/double.cpp")), "__program_double")
  expect.contains(editor:get("vim.fn.execute('clist')"), "double.generated/double.h")
end

T["an array's writes are listed apart from its reads, and it is renamed"] = function()
  local text = "sdfg g(A: float64[4]) {\n  A[0] = 1\n  nested () -> (row = A) {\n    row[1] = row[0]\n  }\n}\n"
  local editor = Editor.editing("a.sdfgt", text)
  local places = "vim.tbl_map(function(it) return { it.lnum, it.col } end, vim.fn.getqflist())"
  for command, expected in pairs({ Writes = { { 2, 3 }, { 3, 23 }, { 4, 5 } }, Reads = { { 4, 14 } } }) do
    editor:go_to("A")
    editor:type((":Sdfg%s<CR>:cclose<CR>"):format(command))
    expect.soon(function()
      expect.equal(editor:get(places), expected)
    end)
  end
  editor:go_to("A")
  editor:type(":lua vim.lsp.buf.rename('field')<CR>")
  expect.soon(function()
    expect.equal(editor:text(), (text:gsub("A", "field")))
  end)
end

T["text is highlighted, with embedded code, and folds"] = function()
  local tasklet = '  tasklet opencl (a = A[0]) -> (b = B[0]) "b = sizeof(a);"\n}\n'
  local editor = Editor.editing("a.sdfgt", graphs.SCALE:gsub("}\n$", tasklet) .. "")
  ---@param word string
  ---@return string
  local function captures(word)
    editor:go_to(word)
    return editor:get(
      "vim.treesitter.get_parser():parse(true) and vim.inspect(vim.treesitter.get_captures_at_cursor())"
    )
  end
  expect.contains(captures("map"), "keyword.repeat")
  expect.contains(captures("float64"), "type.builtin")
  expect.contains(captures("sizeof"), "keyword.operator")
  editor:type("5Gzc")
  expect.equal(editor:get("{ vim.fn.foldclosed(5), vim.fn.foldclosedend(5) }"), { 4, 6 })
end

T["typed lines are indented, before their blocks are closed too"] = function()
  local editor = Editor.editing("a.sdfgt", "")
  editor:type("i" .. graphs.SCALE:gsub("\n *", "<CR>") .. "<BS><Esc>")
  expect.equal(editor:text(), graphs.SCALE)
  editor:type("4Gox = 1<Esc>")
  expect.contains(editor:text(), "{\n    x = 1\n    B[i]")
end

T["= indents as the formatter does"] = function()
  local editor = Editor.editing("a.sdfgt", "")
  local continued = "sdfg a() {\n  symbol M,\n    N: int64\n  map i in 0:M,\n    j in 0:N {\n    let x = 1\n  }\n}\n"
  editor:type("i" .. continued:gsub("\n *", "<CR>") .. "<BS><Esc>gg=G")
  expect.equal(editor:text(), continued)
  for _, name in ipairs({ "spmv.sdfgt", "devices/fpga_pipeline.sdfgt", "heat.sdfg", "layer.sdfg", "histogram.sdfg" }) do
    local text = files.as_text(files.repository .. "/examples/" .. name)
    editor:get("vim.api.nvim_buf_set_lines(0, 0, -1, true, ...)", vim.split(vim.trim(text):gsub("\n +", "\n"), "\n"))
    editor:type("gg=G")
    expect.equal(editor:text(), text)
  end
end

T["hints and lenses show, and follow the options"] = function()
  local editor = Editor.editing("a.sdfgt", graphs.SCALE)
  editor:shows("CPU_Heap")
  editor:shows("bytes moved")
  editor:shows("Generate kernels")
  editor:type(":lua require('sdfg').setup({ inlay_hints = { storage = false }, lenses = { costs = false } })<CR>")
  editor:shows("bytes moved", expect.lacks)
  editor:shows("CPU_Multicore")
  editor:shows("CPU_Heap", expect.lacks)
end

T["the lenses generate and run"] = function()
  local editor = Editor.editing("a.sdfgt", graphs.SCALE)
  editor:shows("Generate kernels")
  editor:type(":let g:answer = 'Generate'<CR>:lua vim.lsp.codelens.run()<CR>")
  editor:told("files in scale.generated")
  editor:shows("Generate kernels")
  editor:type(":let g:answer = 'Run'<CR>:lua vim.lsp.codelens.run()<CR>")
  editor:told("may hold any code")
end

T["a target in the options adds its diagnostics"] = function()
  local editor = Editor.editing("a.sdfgt", graphs.CIRCUIT)
  editor:type(":lua require('sdfg').setup({ target = 'intel' })<CR>")
  editor:finds({ "unsupported" })
  editor:type(":lua require('sdfg').setup()<CR>")
  editor:finds({})
end

T["JSON on one line of megabytes gets diagnostics and hovers"] = function()
  local json = graphs.example("mistakes/host_array_on_gpu.sdfg"):gsub("\n *", "")
  local editor = Editor.editing("a.sdfg", '{"padding": [' .. ("[0, 1], "):rep(1e6) .. "0], " .. json:sub(2))
  editor:told(":SdfgText")
  expect.soon(function()
    expect.contains(editor:get("vim.inspect(vim.diagnostic.get(0))"), "inaccessible-storage")
  end)
  editor:type(":lua vim.diagnostic.jump({ count = 1, severity = 'ERROR' })<CR>")
  expect.contains(editor:hover(), "x[i]")
end

return T
