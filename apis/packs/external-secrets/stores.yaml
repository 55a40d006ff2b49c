format: 3
pack: external-secrets
group: external-secrets.io
kinds: [SecretStore, ClusterSecretStore]
hub: v1
versions:
  v1beta1: &v1beta1
    - in: spec.provider.fake.data[*]
      rules:
        # The provider reads a map from a value that is JSON text.
        - {retype: valueMap, from: object, to: string, when: "!has(item.value)"}
        - {merge: valueMap, to: value, when: "!has(item.value)"}
        - {manual: valueMap, message: "v1 has only value, which is set too", hint: give the map a key of its own with its JSON text as the value}
        - {default: value, value: "", reason: v1 requires it}
  v1alpha1:
    - in: spec.provider.kubernetes.auth.serviceAccount
      rules:
        - {move: serviceAccount.name, to: name}
        - {move: serviceAccount.namespace, to: namespace}
        - {move: serviceAccount.audiences, to: audiences}
        - {require: name, message: later versions require it, hint: name the ServiceAccount to log in with}
    - *v1beta1
# Later releases validate more within v1.
preconditions:
  - in: spec.provider
    since: "2.8"
    rules:
      - {forbid: conjur.auth, when: size(self) != 1, message: it takes exactly one way to log in, hint: keep the one that you use}
      - forbid: [secretserver.username, secretserver.password]
        when: has(self.value) == has(self.secretRef)
        message: it takes either a value or a secretRef
        hint: keep exactly one of them
      - {require: [kubernetes.auth.cert.clientCert, kubernetes.auth.cert.clientKey, kubernetes.auth.token.bearerToken], message: 2.8 requires it}
