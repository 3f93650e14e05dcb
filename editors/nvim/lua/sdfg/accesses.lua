--- :SdfgReads and :SdfgWrites.

local report = require("sdfg.report")
local server = require("sdfg.server")

local M = {}

--- Lists them for the name under the cursor.
---@param buffer integer
---@param kind "reads"|"writes"
function M.list(buffer, kind)
  if vim.bo[buffer].filetype ~= "sdfgt" then
    return report.error("Put the cursor on a name in a graph's text. :SdfgText shows JSON as text.")
  end
  local client = server.attach(buffer)
  if not client then
    return
  end
  local place = vim.lsp.util.make_position_params(0, client.offset_encoding)
  local argument = { uri = place.textDocument.uri, position = place.position }
  local title = ("%s of %s"):format(kind, vim.fn.expand("<cword>"))
  local failure, found = server.execute_and_wait(client, buffer, "sdfg.accesses", argument)
  if failure then
    return report.error(failure.message)
  elseif #found[kind] == 0 then
    return report.info(("There are no %s."):format(title))
  end
  local items = vim.lsp.util.locations_to_items(found[kind], client.offset_encoding)
  vim.fn.setqflist({}, " ", { title = "The " .. title, items = items })
  vim.cmd("botright copen")
end

return M
