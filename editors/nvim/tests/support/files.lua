--- Scratch folders, and copies of the repository to install from.

local M = {}

M.repository = vim.fs.normalize(debug.getinfo(1, "S").source:sub(2) .. "/../../../../..")
M.sdfg = vim.fs.abspath(assert(vim.env.SDFG, "set SDFG to the program `sdfg`"))

--- Has a stand-in for `cargo`, and no `sdfg`.
M.PATH = M.repository .. "/editors/nvim/tests/bin:/usr/local/bin:/usr/bin:/bin"

---@param command string[]
---@param options? vim.SystemOpts
---@return string stdout
function M.run(command, options)
  local result = vim.system(command, options):wait()
  assert(result.code == 0, ("%s failed:\n%s%s"):format(table.concat(command, " "), result.stdout, result.stderr))
  return result.stdout
end

---@return string
function M.folder()
  local folder = vim.fn.tempname() .. " a"
  vim.fn.mkdir(folder)
  return assert(vim.uv.fs_realpath(folder))
end

---@param path string
---@return string
function M.read(path)
  return vim.fn.readblob(path)
end

---@param path string
---@param text string
function M.write(path, text)
  local file = assert(io.open(path, "wb"))
  file:write(text)
  file:close()
end

---@param path string
---@return string text of any graph
function M.as_text(path)
  return M.run({ M.sdfg, "convert", path, "-o", "-" })
end

---@param folder string
function M.commit(folder)
  M.run({ "git", "add", "--all" }, { cwd = folder })
  local author = { "-c", "user.name=test", "-c", "user.email=test@example.org", "-c", "commit.gpgsign=false" }
  M.run(vim.iter({ "git", author, "commit", "--allow-empty", "--message=Copy" }):flatten():totable(), { cwd = folder })
end

--- A git repository with those files of the working tree that the plugin needs, and nothing built.
---@return string
function M.unbuilt()
  local folder = M.folder()
  local list = { "git", "ls-files", "--cached", "--others", "--exclude-standard", "editors/nvim", "grammar", "Cargo.*" }
  local names = vim.split(M.run(list, { cwd = M.repository }), "\n", { trimempty = true })
  M.run(vim.list_extend({ "cp", "--parents", "--no-dereference", "-t", folder }, names), { cwd = M.repository })
  M.run({ "git", "init", "--initial-branch=main" }, { cwd = folder })
  M.commit(folder)
  return folder
end

local built ---@type string?

--- One such repository for all tests, after build.lua.
---@return string
function M.built()
  if not built then
    local folder = M.unbuilt()
    M.run({ vim.v.progpath, "-l", "editors/nvim/build.lua" }, { cwd = folder, env = { PATH = M.PATH, SDFG = M.sdfg } })
    built = folder
  end
  return built
end

return M
