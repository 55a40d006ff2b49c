// Package clusterapi compares the Cluster API pack with that project's own converters and CRDs.
//
// It is a module of its own, so that Cluster API's dependencies stay out of crdshift's.
package clusterapi
