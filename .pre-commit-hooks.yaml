- id: luanti-obj
  name: luanti-obj check
  description: Say what Luanti will refuse or show wrongly in a mod's models
  entry: luanti-obj check
  language: python
  files: \.(obj|lua)$
  require_serial: true
