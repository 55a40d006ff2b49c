format: 3
pack: opentelemetry
title: The OpenTelemetry operator
guide: https://github.com/open-telemetry/opentelemetry-operator/blob/v0.158.0/docs/reference/crd-changelog.md
releases: [
  "0.90", "0.91", "0.92", "0.93", "0.94", "0.95", "0.96", "0.97", "0.98", "0.99", "0.100", "0.101", "0.102", "0.103",
  "0.104", "0.105", "0.106", "0.107", "0.108", "0.109", "0.110", "0.111", "0.112", "0.113", "0.114", "0.115", "0.116", "0.117",
  "0.118", "0.119", "0.120", "0.121", "0.122", "0.123", "0.124", "0.125", "0.126", "0.127", "0.129", "0.131", "0.132", "0.134",
  "0.135", "0.136", "0.137", "0.138", "0.139", "0.140", "0.141", "0.142", "0.143", "0.144", "0.145", "0.146", "0.147", "0.148",
  "0.149", "0.150", "0.151", "0.152", "0.153", "0.154", "0.155", "0.156", "0.157", "0.158"]
questions:
  config-comments:
    answers:
      drop: converts spec.config although the comments in its text are lost
  quoted-placeholders:
    answers:
      accept: converts spec.config although a quoted placeholder in its text may lose its quotes
