format: 3
pack: toolhive
title: ToolHive
guide: https://github.com/stacklok/toolhive/releases
releases: [
  "0.10", "0.11", "0.12", "0.12.2", "0.13", "0.14", "0.15", "0.16", "0.17", "0.18", "0.19", "0.20", "0.21", "0.22",
  "0.23", "0.24", "0.25", "0.26", "0.27", "0.28", "0.29", "0.29.2", "0.30", "0.31", "0.32", "0.33", "0.34", "0.35",
  "0.36", "0.37", "0.38", "0.39", "0.40", "0.41", "0.42", "0.43", "0.44"]
---
# The CRDs have no conversion webhook, and their versions have the same fields.
format: 3
pack: toolhive
group: toolhive.stacklok.dev
kinds:
  - EmbeddingServer
  - MCPAuthzConfig
  - MCPExternalAuthConfig
  - MCPGroup
  - MCPOIDCConfig
  - MCPRegistry
  - MCPRemoteProxy
  - MCPServer
  - MCPServerEntry
  - MCPTelemetryConfig
  - MCPToolConfig
  - VirtualMCPCompositeToolDefinition
  - VirtualMCPServer
hub: v1beta1
versions: {v1alpha1: []}
