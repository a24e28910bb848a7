# Both use the sluice on your PATH: `go install` would leave its std module out.
- id: sluice
  name: sluice check
  description: Run the project's rules over the staged documents
  entry: sluice check
  language: system
  files: (?i)\.(md|mdx|markdown)$
  require_serial: true
- id: sluice-fix
  name: sluice fix
  description: Apply the findings that carry their own replacement
  entry: sluice fix --no-model
  language: system
  files: (?i)\.(md|mdx|markdown)$
  require_serial: true
