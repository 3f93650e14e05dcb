--- The graphs that the tests edit.

local files = require("support.files")

local M = {}

-- The `intel` target refuses it.
M.CIRCUIT = [[
sdfg circuit(A: int32[4], B: int32[4]) {
  tasklet systemverilog (a = A) -> (b = B) "assign m_axis_b_tdata = s_axis_a_tdata;"
}
]]

M.SCALE = [[
sdfg scale(A: float64[N], B: float64[N]) {
  transient half: float64[N]
  map i in 0:N { half[i] = A[i] / 2 }
  map i in 1:N {
    B[i] = half[i - 1] + 17
  }
}
]]

---@param name string
---@return string
function M.example(name)
  return files.read(files.repository .. "/examples/" .. name)
end

---@param compressed string
---@return string
function M.unzipped(compressed)
  return files.run({ "gzip", "--decompress" }, { stdin = compressed })
end

--- Metadata, which the text does not show.
M.GUID = '"guid": "5eed5eed-0000-4000-8000-000000000000"'

--- A .sdfgz that DaCe saved, with that GUID. Its text has `0.9 * smooth[i - 1]`.
M.SAVED = files.run({ "gzip" }, {
  stdin = (M.unzipped(M.example("moving_average.sdfgz")):gsub('"arg_names"', M.GUID .. ", %0", 1)),
})

return M
