# `args` ends the options, for a file whose name starts with a dash.
# `require_serial`, because tcid uses every core itself, and each process would load the model again.
- id: tcid
  name: tcid
  description: Finds test titles and doc comments that contradict their code.
  entry: tcid check --pre-commit
  args: [--]
  language: python
  language_version: python3.14
  files: \.(java|[cm]?[jt]s|[jt]sx)$
  require_serial: true

- id: tcid-fix
  name: tcid (fix)
  description: Applies the safe corrections to such descriptions, and renames snapshot keys with their tests.
  entry: tcid check --pre-commit --fix
  args: [--]
  language: python
  language_version: python3.14
  files: \.(java|[cm]?[jt]s|[jt]sx)$
  require_serial: true
