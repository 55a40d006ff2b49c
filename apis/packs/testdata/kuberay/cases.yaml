name: a service with no cluster
input: {apiVersion: ray.io/v1alpha1, kind: RayService, metadata: {name: a}, spec: {serveConfigV2: a}}
findings: [error manual-step spec.rayClusterConfig]
