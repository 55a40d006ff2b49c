name: a Composition of resources blocks 2.0
for: "2.0"
object: {apiVersion: apiextensions.crossplane.io/v1, kind: Composition, metadata: {name: a}, spec: {mode: Resources, resources: [{name: a}]}}
findings: [error unmet-precondition spec.mode, error unmet-precondition spec.resources]
---
name: a package with no registry blocks 2.0
for: "2.0"
object: {apiVersion: pkg.crossplane.io/v1, kind: Provider, metadata: {name: a}, spec: {package: "crossplane-contrib/provider-helm:v1.0.0"}}
findings: [error unmet-precondition spec.package]
---
name: a function with no registry is not converted for 2.0
for: "2.0"
input: {apiVersion: pkg.crossplane.io/v1beta1, kind: Function, metadata: {name: a}, spec: {package: "crossplane-contrib/function-auto-ready:v0.2.1"}}
findings: [error unmet-precondition spec.package]
