apiVersion: helm.toolkit.fluxcd.io/v2beta2
kind: HelmRelease
metadata:
  name: shop
spec:
  interval: 10m
  chart:
    spec:
      chart: shop
      valuesFiles: [values-small.yaml] # enough for staging
      sourceRef:
        kind: HelmRepository
        name: shop
