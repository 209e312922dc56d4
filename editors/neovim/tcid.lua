-- For Neovim 0.11 or later. Copy this file to ~/.config/nvim/plugin/.

-- The server renames snapshot keys with a title, so it must see unsaved changes to snapshot files.
vim.filetype.add({ pattern = { [".*/__snapshots__/.*%.snap"] = "snap" } })

vim.lsp.config("tcid", {
  cmd = { "tcid", "server" },
  filetypes = { "java", "javascript", "javascriptreact", "typescript", "typescriptreact", "snap" },
  root_markers = { ".git", ".tcid.toml" },
})
vim.lsp.enable("tcid")
