format: 3
pack: flux
group: notification.toolkit.fluxcd.io
kind: Alert
hub: v1beta3
versions:
  v1beta2: &v1beta2
    - {drop: status, reason: an Alert no longer has a status}
  v1beta1:
    - {require: "spec.eventSources[*].kind", message: later versions require it, hint: name the kind whose events you want}
    - {manual: spec.summary, when: size(self) > 255, message: later versions take 255 characters at most, hint: shorten it}
    - *v1beta2
---
format: 3
pack: flux
group: notification.toolkit.fluxcd.io
kind: Provider
hub: v1beta3
versions:
  v1beta2: &v1beta2
    - {drop: status, reason: a Provider no longer has a status}
  v1beta1:
    - manual: [spec.address, spec.channel, spec.proxy, spec.username]
      when: size(self) > 2048
      message: later versions take 2048 characters at most
      hint: move it to the Secret that spec.secretRef names
    - *v1beta2
---
format: 3
pack: flux
group: notification.toolkit.fluxcd.io
kind: Receiver
hub: v1
versions:
  v1beta2: &v1beta2
    - {require: spec.secretRef, message: v1 requires it, hint: name the Secret that holds the token}
    - {drop: status.url, reason: the controller writes status.webhookPath instead}
  v1beta1:
    - {require: "spec.resources[*].kind", message: later versions require it, hint: name the kind to reconcile}
    - *v1beta2
