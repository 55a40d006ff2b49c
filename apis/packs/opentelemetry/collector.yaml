format: 3
pack: opentelemetry
group: opentelemetry.io
kind: OpenTelemetryCollector
hub: v1beta1
takesPlaceholders: true
versions:
  v1alpha1:
    - question: config-comments
      answers: {}
      unanswered:
        - manual: spec.config
          when: type(self) == string && hasComments(self)
          message: v1beta1 takes an object, and the comments in this text would be lost
          hint: "to keep them, delete the | after config: and convert again"
    # Quotes inside a text reach Flux's substitution. Those around a field's value do not, because kustomize writes the value anew.
    # They matter for a value of only placeholders and digits. The collector expands ${env:NAME} after parsing, so that is safe.
    - question: quoted-placeholders
      answers: {}
      unanswered:
        - manual: spec.config
          when: >-
            type(self) == string && quotedStrings(self).exists(value,
              value.matches(r'^[-+.0-9]*(\$\{[A-Za-z_][\w.]*((:[-=+?0-9]|[^\w.:}])[^}]*)?\}[-+.0-9]*)+$'))
          message: it has a placeholder in quotes, such as "${NAME}"; v1beta1 takes an object, where the quotes can be lost and a substituted number or boolean is no longer a string
          hint: if the collector expands the placeholder, write ${env:NAME}; if the value is never a number or a boolean, remove the quotes; otherwise convert it by hand
    - manual: spec.config
      when: type(self) == string && type(parseYAML(self)) != map
      message: it is not a YAML map
      hint: write the collector's configuration here
    # A config that someone has made an object, to keep its comments, goes through the same rules as text.
    # Replacing it also says that the text is not expected to come back as it was.
    - {set: spec.config, expression: 'type(self) == map ? yaml(self) : self', replaces: spec.config}
    - {retype: spec.config, from: yaml, to: object}
    - in: spec.config
      when: type(self) == map
      rules:
        # To the collector, "debug:" turns a component on with its defaults. To kubectl apply and kustomize, a null deletes the key.
        - {dropEmpty: [receivers, processors, exporters, connectors, extensions, service.extensions, service.telemetry, "service.pipelines[*].processors"], is: [null]}
        - set: ["receivers[*]", "processors[*]", "exporters[*]", "connectors[*]", "extensions[*]", "receivers[*].protocols[*]", "receivers[*].scrapers[*]"]
          value: {}
          when: self == null
        - manual: .
          when: nullsAsEmpty(self) != self
          message: a setting has no value, and kubectl apply would delete its key
          hint: write {} after the key if it turns a section on, or else remove the key
        - {default: [receivers, exporters, service, service.pipelines], value: {}, reason: v1beta1 requires it}
        - {require: ["service.pipelines[*].receivers", "service.pipelines[*].exporters"], message: v1beta1 requires it, hint: list the pipeline's components}
        - manual: .
          when: >-
            !["receivers", "processors", "exporters", "connectors", "extensions", "service"].all(key, type(self[?key].orValue({})) == map) ||
            !self.service.all(key, key in ["pipelines", "extensions", "telemetry"]) ||
            type(self.service.pipelines) != map || type(self.service.?telemetry.orValue({})) != map ||
            !([self.service.?extensions.orValue([])] + self.service.pipelines.map(name, self.service.pipelines[name].map(key, self.service.pipelines[name][key])).flatten()).all(
              names, type(names) == list && names.all(name, type(name) == string))
          message: it does not have the structure that v1beta1 requires
          hint: make each section a map, and each list of components a list of names; service takes only pipelines, extensions and telemetry
    - in: spec
      rules:
        - {merge: minReplicas, to: autoscaler.minReplicas, wins: target}
        - {merge: maxReplicas, to: autoscaler.maxReplicas, wins: target}
        - {move: updateStrategy, to: daemonSetUpdateStrategy}
        - in: [observability.metrics, targetAllocator.observability.metrics]
          rules:
            - {move: DisablePrometheusAnnotations, to: disablePrometheusAnnotations}
        - in: targetAllocator.prometheusCR
          rules:
            - {cel: [podMonitorSelector, serviceMonitorSelector], toHub: 'size(self) == 0 ? dyn(self) : dyn({"matchLabels": self})', fromHub: 'self.?matchLabels.orValue({})'}
            - {default: [podMonitorSelector, serviceMonitorSelector], value: {}, reason: "v1alpha1 selected every monitor without it, and v1beta1 selects none"}
        - manual: targetAllocator.filterStrategy
          when: self != "relabel-config"
          message: the operator replaced any other value by relabel-config when it converted the object, and v1beta1 does not
          hint: remove it to keep that behaviour
        # v1beta1 validates these, and v1alpha1 did not.
        - manual: [
            autoscaler.minReplicas, autoscaler.maxReplicas, autoscaler.targetCPUUtilization, autoscaler.targetMemoryUtilization,
            livenessProbe.failureThreshold, livenessProbe.periodSeconds, livenessProbe.successThreshold,
            livenessProbe.terminationGracePeriodSeconds, livenessProbe.timeoutSeconds]
          when: type(self) == int && self < 1
          message: v1beta1 requires at least 1
          hint: raise or remove it
        - {manual: livenessProbe.initialDelaySeconds, when: type(self) == int && self < 0, message: v1beta1 allows no negative delay, hint: remove it}
        - {manual: "ports[*].hostPort", when: type(self) == int && (self < 0 || self > 65535), message: it is not a port, hint: correct or remove it}
        - default: mode
          value: deployment
          when: '["tolerations", "priorityClassName", "additionalContainers", "affinity"].exists(field, field in item)'
          reason: that is the operator's default, and the validation of v1beta1 reads it
        - manual: [tolerations, priorityClassName, additionalContainers]
          when: item.?mode.orValue("") == "sidecar" && size(self) > 0
          message: &sidecar v1beta1 does not allow it in a sidecar
          hint: &onThePod set it on the pod that gets the sidecar
        - {manual: affinity, when: 'item.?mode.orValue("") == "sidecar"', message: *sidecar, hint: *onThePod}
    - {drop: [status.messages, status.replicas], reason: the operator no longer reports it}
