# The catalog's CRDs still have CiliumBGPPeeringPolicy.
folder: catalog
release: "1.18"
