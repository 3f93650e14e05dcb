# Both run the `sdfg` on the PATH.
- id: sdfg-check
  name: sdfg check
  entry: sdfg check --
  language: system
  files: \.sdfg[tz]?$
- id: sdfg-fmt
  name: sdfg fmt
  entry: sdfg fmt --
  language: system
  files: \.sdfgt$
