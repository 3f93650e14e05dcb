--- :checkhealth sdfg.

local paths = require("sdfg.paths")
local server = require("sdfg.server")

local M = {}

local health = vim.health

local function check_server()
  local problem = server.problem()
  if problem then
    return health.error(problem)
  end
  local program = vim.fn.exepath(server.program())
  local ran, result = pcall(function()
    return vim.system({ program, "--version" }, { text = true }):wait(10000)
  end)
  local version = ran and result.code == 0 and result.stdout and result.stdout:match("^sdfg %S+")
  if not version then
    return health.error(("`%s --version` does not answer as sdfg."):format(program), "Run: " .. paths.build_command)
  end
  health.ok(("%s at `%s`"):format(version, program))
  for _, client in ipairs(vim.lsp.get_clients({ name = "sdfg" })) do
    local commands = vim.tbl_get(client.server_capabilities, "executeCommandProvider", "commands") or {}
    if vim.list_contains(commands, "sdfg.preview") then
      health.ok(("Running for `%s`"):format(client.root_dir or "single files"))
    else
      health.warn("The server that runs is older than the plugin.", "Restart after: " .. paths.build_command)
    end
  end
  health.info(("Its log is `%s`"):format(vim.lsp.log.get_filename()))
end

local function check_parser()
  local problem = require("sdfg.parser").problem()
  if problem then
    return health.error(problem)
  end
  for _, name in ipairs({ "highlights", "folds", "indents", "injections" }) do
    local ran, query = pcall(vim.treesitter.query.get, "sdfg", name)
    if ran and query then
      health.ok(("The parser reads `%s.scm`"):format(name))
    else
      health.error(("`%s.scm` is missing or does not fit the parser."):format(name), "Run: " .. paths.build_command)
    end
  end
  for _, language in ipairs({ "python", "cpp" }) do
    if not vim.treesitter.language.add(language) then
      health.info(("With a parser for `%s`, tasklets in that language would be highlighted too."):format(language))
    end
  end
end

local function check_running()
  local candidates = vim.env.CXX and { vim.env.CXX:match("%S*") } or { "c++", "g++", "clang++" }
  local compiler = vim.iter(candidates):find(function(name)
    return vim.fn.executable(name) == 1
  end)
  if compiler then
    health.ok(("C++ compiler at `%s`"):format(vim.fn.exepath(compiler)))
  else
    health.warn("No C++ compiler was found, which only :SdfgRun needs.", "Install GCC or Clang, or set $CXX.")
  end
  health.info(("Trusted folders are listed in `%s`"):format(require("sdfg.trust").list_path))
end

function M.check()
  health.start("Server")
  check_server()
  health.start("Highlighting")
  check_parser()
  health.start("Running graphs")
  check_running()
end

return M
