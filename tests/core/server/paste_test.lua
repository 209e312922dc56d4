-- Pastes the buffer's test, changes its assertion, and applies the first code action. Prints the underlined text.
local TIMEOUT_MILLISECONDS = 120000

local function wait_until(description, predicate)
  assert(vim.wait(TIMEOUT_MILLISECONDS, predicate, 20), "timed out waiting for " .. description)
end

local function list_underlined_text()
  local texts = {}
  for _, mark in ipairs(vim.api.nvim_buf_get_extmarks(0, -1, 0, -1, { details = true, type = "highlight" })) do
    local row, column, details = mark[2], mark[3], mark[4]
    if details.hl_group == "DiagnosticUnderlineWarn" then
      table.insert(texts, vim.api.nvim_buf_get_text(0, row, column, details.end_row, details.end_col, {})[1])
    end
  end
  return texts
end

vim.cmd.edit(vim.env.SOURCE_PATH)
wait_until("the server", function()
  return #vim.lsp.get_clients({ name = "tcid", bufnr = 0 }) > 0
end)
vim.cmd("%yank | $put")
vim.cmd(vim.env.EDIT_COMMAND)
wait_until("an underline", function()
  return #list_underlined_text() > 0
end)
io.stdout:write(vim.json.encode(list_underlined_text()))

vim.ui.select = function(items, _, on_choice)
  on_choice(items[1], 1)
end
local diagnostic = vim.diagnostic.get(0)[1]
vim.api.nvim_win_set_cursor(0, { diagnostic.lnum + 1, diagnostic.col })
vim.lsp.buf.code_action()
wait_until("the diagnostic to be removed", function()
  return #vim.diagnostic.get(0) == 0
end)
for _, buffer in ipairs(vim.api.nvim_list_bufs()) do
  wait_until("the server to attach to " .. vim.api.nvim_buf_get_name(buffer), function()
    return #vim.lsp.get_clients({ name = "tcid", bufnr = buffer }) > 0
  end)
end
vim.cmd.wall()
