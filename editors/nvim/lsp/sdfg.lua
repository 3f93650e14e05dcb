local lenses = require("sdfg.lenses")
local server = require("sdfg.server")

---@type vim.lsp.Config
return {
  cmd = { server.program(), "lsp" },
  filetypes = { "sdfgt", "sdfgjson" },
  root_markers = { "sdfg.toml", ".git" },
  -- The preview takes the server's columns for bytes.
  capabilities = { general = { positionEncodings = { "utf-8" } } },
  init_options = server.settings(),
  settings = { sdfg = server.settings() },
  commands = lenses.commands,
}
