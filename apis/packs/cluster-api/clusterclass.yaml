format: 3
pack: cluster-api
takesPlaceholders: true
fragments:
  # The version in a reference to a template decides which version of it the patches see. The kubeadm
  # templates therefore move with their patches, and the templates of other providers stay as they are.
  classTemplate:
    - {use: templateRef, in: ref}
    - manual: ref.apiVersion
      when: >-
        self in ["bootstrap.cluster.x-k8s.io/v1beta1", "controlplane.cluster.x-k8s.io/v1beta1"] &&
        item.ref.?kind.orValue("").startsWith("Kubeadm") &&
        object.spec.?patches.orValue([]).exists(patch, patch.?external.?generateExtension.hasValue())
      message: an external patch would be sent this template in v1beta2
      hint: make sure that the runtime extension handles v1beta2, change this apiVersion to v1beta2, and convert again
    - {use: kubeadmVersion, in: ref}
    - {move: ref, to: templateRef}

  kubeadmVersion:
    - values: apiVersion
      when: item.?kind.orValue("") in ["KubeadmConfigTemplate", "KubeadmControlPlaneTemplate"]
      pairs:
        - [bootstrap.cluster.x-k8s.io/v1beta1, bootstrap.cluster.x-k8s.io/v1beta2]
        - [controlplane.cluster.x-k8s.io/v1beta1, controlplane.cluster.x-k8s.io/v1beta2]

  classMachines:
    - {use: objectMeta}
    - {use: nodeTimeouts}
    - {dropEmpty: namingStrategy}
    - {move: namingStrategy, to: naming}

  classHealthCheck:
    - {dropEmpty: readinessGates}
    - {use: healthCheck, in: machineHealthCheck}
    - manual: machineHealthCheck
      is: [{}]
      message: up to 1.10 an empty one turned the default health check on, and v1beta2 cannot hold an empty one
      hint: "keep the check with nodeStartupTimeout: 10m, or remove it"
    - {move: machineHealthCheck, to: healthCheck}

  classVariable:
    - {use: objectMeta}
    - {move: metadata, to: deprecatedV1Beta1Metadata}
    - in: schema.openAPIV3Schema
      rules:
        - {dropEmpty: [required, x-kubernetes-validations, x-metadata]}
        - {manual: ., is: [{}], message: v1beta2 allows no empty schema, hint: give the variable a type}

  # One JSON patch on a kubeadm template. A ClusterClass does not show its templates, and v1beta2 leaves out the empty
  # objects that v1beta1 kept, so a patch may lose its parent. Only a few patches are right for every template.
  kubeadmPatch:
    - manual: path
      when: >-
        !self.matches("^/spec/template/spec/(kubeadmConfigSpec/)?(files|users|mounts|ntp|diskSetup|ignition|format|verbosity|(boot|preKubeadm|postKubeadm)Commands|(cluster|init|join)Configuration)(/|$)") ||
        self.matches("/(cluster|init|join)Configuration(/(apiServer|controllerManager|scheduler|etcd|etcd/local|nodeRegistration|discovery|bootstrapTokens(/[^/]+)?))?$") ||
        self.matches("Configuration/(apiVersion|kind|networking|clusterName|kubernetesVersion|apiServer/timeoutForControlPlane|discovery/timeout|bootstrapTokens/[^/]+/ttl)(/|$)")
      message: v1beta2 changes this part of the template
      hint: &byHand rewrite the patches of this definition for v1beta2, change its selector's apiVersion to v1beta2, and convert again
    - manual: path
      when: >-
        self.matches("/(e|kubeletE)xtraArgs$") ? item.op != "remove" && size(item.?value.orValue({})) == 0 :
        self.matches("/(e|kubeletE)xtraArgs/") && !(item.op == "add" &&
        (has(item.value) ? type(item.value) == string : item.?valueFrom.?variable.orValue("").matches("^[A-Za-z_]\\w*(\\.[A-Za-z_]\\w*)*$")))
      message: the flags are a list of names and values in v1beta2
      hint: *byHand
    # Right for every template are a change to one item of a list at the top, and a whole list that is not empty.
    - question: patches
      answers: {}
      unanswered:
        - manual: path
          when: >-
            !(item.op != "remove" && cel.bind(field, self.replace("/spec/template/spec/", "", 1).replace("kubeadmConfigSpec/", "", 1),
              field.matches("^(format|verbosity|(files|users|(boot|preKubeadm|postKubeadm)Commands)/[^/]+)$") ||
              field.matches("^(files|users|(boot|preKubeadm|postKubeadm)Commands)$") &&
              (size(item.?value.orValue([])) > 0 || item.?valueFrom.?template.orValue("").matches("^\\s*- "))))
          message: v1beta2 holds no empty object or list, so this patch may lack its parent or give an invalid template
          hint: check the patch against its template
    - {mapToList: value, key: name, value: value, when: 'item.path.matches("/(e|kubeletE)xtraArgs$") && type(self) == map'}
    - in: .
      when: item.op == "add" && item.path.matches("/(e|kubeletE)xtraArgs/[^/]+$")
      rules:
        - set: value
          expression: '{"name": item.path.find("[^/]+$").replace("~1", "/").replace("~0", "~"), "value": item.value}'
          replaces: value
        - set: valueFrom.template
          expression: >-
            "name: " + strings.quote(item.path.find("[^/]+$").replace("~1", "/").replace("~0", "~")) +
            "\nvalue: {{ ." + item.valueFrom.variable + " | toJson }}\n"
          replaces: valueFrom.variable
        - {set: path, expression: 'item.path.find("^.*/") + "-"', replaces: path}
---
format: 3
pack: cluster-api
group: cluster.x-k8s.io
kind: ClusterClass
hub: v1beta2
takesPlaceholders: true
versions:
  v1beta1:
    - {use: requiredSpec}
    - in: spec
      rules:
        - {require: [infrastructure, controlPlane], message: v1beta2 requires it, hint: refer to a template}
        - in: ["workers.machineDeployments[*]", "workers.machinePools[*]"]
          rules:
            - {move: template.metadata, to: metadata}
            - {move: template.bootstrap, to: bootstrap}
            - {move: template.infrastructure, to: infrastructure}
            - {use: classTemplate, in: [bootstrap, infrastructure]}
            - {use: notNegative, in: minReadySeconds}
        - {use: classTemplate, in: [infrastructure, controlPlane, controlPlane.machineInfrastructure]}
        - {dropEmpty: infrastructureNamingStrategy}
        - {move: infrastructureNamingStrategy, to: infrastructure.naming}
        - {use: classMachines, in: [controlPlane, "workers.machineDeployments[*]", "workers.machinePools[*]"]}
        - {use: classHealthCheck, in: [controlPlane, "workers.machineDeployments[*]"]}
        - {use: embeddedStrategy, in: "workers.machineDeployments[*]"}
        - {use: classVariable, in: "variables[*]"}
        - {dropEmpty: [availabilityGates, variables, patches, workers.machineDeployments, workers.machinePools, workers]}
    - in: spec.patches[*]
      rules:
        - {move: external.generateExtension, to: external.generatePatchesExtension}
        - {move: external.validateExtension, to: external.validateTopologyExtension}
    - in: spec.patches[*].definitions[*]
      rules:
        - {use: groupAndVersion, in: selector.apiVersion}
        - manual: selector.kind
          when: '!self.contains("${") && !self.matches("^[a-zA-Z]([-a-zA-Z0-9]{0,61}[a-zA-Z0-9])?$")'
          message: it is not the name of a kind
          hint: correct it
        - {manual: [jsonPatches, selector.matchResources], when: size(self) == 0, message: v1beta2 does not allow it to be empty, hint: remove this definition}
    - in: spec.patches[*].definitions[*]
      when: &patchesOldTemplate >-
        item.?selector.?apiVersion.orValue("") in ["bootstrap.cluster.x-k8s.io/v1beta1", "controlplane.cluster.x-k8s.io/v1beta1"] &&
        item.selector.?kind.orValue("") in ["KubeadmConfigTemplate", "KubeadmControlPlaneTemplate"]
      rules:
        - {use: kubeadmPatch, in: "jsonPatches[*]"}
        - {use: kubeadmVersion, in: selector}
    - {use: classVariable, in: "status.variables[*].definitions[*]"}
    - {manual: "status.variables[*].definitions", is: [[]], message: v1beta2 requires a definition, hint: remove the status}
    - {use: status}
preconditions:
  - forbid: ["spec.patches[*].enabledIf", "spec.patches[*].definitions[*].jsonPatches[*].valueFrom.variable", "spec.patches[*].definitions[*].jsonPatches[*].valueFrom.template"]
    since: "1.11"
    when: self.contains("builtin.cluster.network.ipFamily")
    message: 1.11 removes the variable builtin.cluster.network.ipFamily
    hint: declare a variable of your own
  # Cluster API's own converters change the class and leave its patches in v1beta1.
  - forbid: spec.patches[*].definitions[*].selector
    since: "1.11"
    when: *patchesOldTemplate
    message: these patches are written for a v1beta1 template
    hint: rewrite them for v1beta2, and change the apiVersion of the selector and of its templateRef together
  - forbid: spec.patches[*].definitions[*].jsonPatches
    since: "1.11"
    when: >-
      item.?selector.?apiVersion.orValue("").endsWith("/v1beta2") && item.selector.?kind.orValue("").startsWith("Kubeadm") &&
      self.exists(patch, patch.path.matches("/(e|kubeletE)xtraArgs/[A-Za-z]|^/spec/template/spec/(rollout(Strategy|Before|After)|remediationStrategy|machineNamingStrategy|machineTemplate/node)") ||
      patch.path.matches("/(e|kubeletE)xtraArgs$") && type(patch.?value.orValue([])) == map)
    message: the selector names v1beta2, but a patch is written for v1beta1
    hint: flags are now a list of names and values, and the rollout and deletion settings have moved
