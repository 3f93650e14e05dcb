--- Sets the plugin up: file types, commands, and the autocommands for saved graphs and the server.

local paths = require("sdfg.paths")

local M = {}

local is_loaded = false

local function add_file_types()
  vim.filetype.add({
    extension = {
      sdfgt = "sdfgt",
      -- Not `json`, whose parser and plugins are too slow for one line of many megabytes.
      sdfg = function(path)
        return paths.is_compressed(path) and "sdfgt" or "sdfgjson"
      end,
    },
  })
  vim.treesitter.language.register("sdfg", "sdfgt")
end

---@param group integer
local function add_autocommands(group)
  ---@param event string|string[]
  ---@param pattern string|string[]
  ---@param callback fun(event: vim.api.keyset.create_autocmd.callback_args)
  local function on(event, pattern, callback)
    vim.api.nvim_create_autocmd(event, { group = group, pattern = pattern, callback = callback, nested = true })
  end

  on("BufReadCmd", { "*.sdfgz", "sdfg-text://*" }, function(event)
    if not paths.is_foreign(event.match) then
      require("sdfg.saved").read(event.buf)
      vim.api.nvim_exec_autocmds("BufReadPost", { buffer = event.buf, modeline = false })
    end
  end)
  -- DaCe compresses a file of any name if asked to. The server must not get those bytes.
  on("BufReadPre", "*.sdfg", function(event)
    if paths.is_compressed(event.match) then
      vim.bo[event.buf].buftype = "acwrite"
    end
  end)
  on("BufReadPost", "*.sdfg", function(event)
    require("sdfg.saved").after_reading_bytes(event.buf)
  end)
  require("sdfg.write_hook").add("convert", { group = group, pattern = "*.sdfgz" })
  on({ "FileWriteCmd", "FileAppendCmd" }, "*.sdfgz", function()
    require("sdfg.report").error("A saved graph is written whole. Write these lines to a .sdfgt file.")
  end)
  on("FileType", { "sdfgt", "sdfgjson" }, function(event)
    if vim.bo[event.buf].buftype == "" then
      require("sdfg.server").warn_if_missing()
    end
  end)
  on("LspAttach", "*", function(event)
    local client = vim.lsp.get_client_by_id(event.data.client_id)
    if client and client.name == "sdfg" then
      require("sdfg.lenses").show(event.buf)
    end
  end)
end

--- Does nothing the second time.
function M.load()
  if is_loaded then
    return
  elseif vim.fn.has("nvim-0.11") == 0 then
    return vim.notify("sdfg: The plugin needs Neovim 0.11 or later.", vim.log.levels.ERROR)
  end
  is_loaded = true
  add_file_types()
  add_autocommands(vim.api.nvim_create_augroup("sdfg", {}))
  require("sdfg.commands").add()
  vim.lsp.enable("sdfg")
end

--- Loads the plugin. A later call changes the options of the servers that run.
---@param options? sdfg.Options
function M.setup(options)
  require("sdfg.options").set(options or {})
  if is_loaded then
    require("sdfg.server").reconfigure()
    require("sdfg.preview").update_all()
  end
  M.load()
end

return M
