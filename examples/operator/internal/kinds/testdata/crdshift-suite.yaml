format: 1
accept:
  - {kind: Widget, law: minimal, field: spec.colour, reason: the example forgets it on purpose}
