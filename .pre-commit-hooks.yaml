- id: crosshead-check
  name: crosshead (long stretches without a heading)
  description: Fails where prose goes on too long without a heading.
  entry: crosshead outline --check
  language: python
  types: [markdown]

- id: crosshead-outline
  name: crosshead (add headings)
  description: Writes the missing headings into the files.
  entry: crosshead outline --in-place
  language: python
  types: [markdown]
  require_serial: true
