version: 2
updates:
  - package-ecosystem: github-actions
    directory: /
    schedule:
      interval: monthly
  - package-ecosystem: uv
    directory: /
    schedule:
      interval: monthly
  - package-ecosystem: npm
    directories: [/editors/vscode, /scripts/peers, /tests/runners]
    schedule:
      interval: monthly
