format: 3
pack: kueue
group: kueue.x-k8s.io
kind: WorkloadPriorityClass
hub: v1beta2
versions:
  v1beta1:
    - {manual: description, when: size(self) > 2048, message: v1beta2 allows 2048 characters, hint: shorten it}
---
format: 3
pack: kueue
group: kueue.x-k8s.io
kind: Workload
hub: v1beta2
versions:
  v1beta1:
    - set: spec.priorityClassRef
      expression: >-
        (item.spec.priorityClassSource == "kueue.x-k8s.io/workloadpriorityclass"
          ? {"group": "kueue.x-k8s.io", "kind": "WorkloadPriorityClass"}
          : {"group": "scheduling.k8s.io", "kind": "PriorityClass"}
        ).with({"name": item.spec.priorityClassName})
      replaces: [spec.priorityClassSource, spec.priorityClassName]
      when: >-
        has(item.spec.priorityClassName) &&
        item.spec.?priorityClassSource.orValue("") in ["kueue.x-k8s.io/workloadpriorityclass", "scheduling.k8s.io/priorityclass"]
    - {drop: spec.priorityClassSource, is: [""], reason: it is empty}
    - manual: spec.priorityClassSource
      message: v1beta2 needs a known source together with a priorityClassName
      hint: set both, or neither
    - {drop: spec.priorityClassName, reason: without a priorityClassSource it refers to nothing}
    - in: spec.podSets[*].topologyRequest
      rules:
        - {manual: [required, preferred, podSetSliceRequiredTopology], when: size(self) > 63, message: v1beta2 allows 63 characters, hint: shorten it}
        - {manual: podSetGroupName, when: size(self) > 256, message: v1beta2 allows 256 characters, hint: shorten it}
        - {manual: [podIndexLabel, subGroupIndexLabel], when: size(self) > 317, message: v1beta2 allows 317 characters, hint: shorten it}
    - {move: status.accumulatedPastExexcutionTimeSeconds, to: status.accumulatedPastExecutionTimeSeconds}
    # Rows of domains become one slice of columns. A column is one value, if all agree. Otherwise it is the roots between
    # the longest common prefix and suffix, and where those overlap the prefix is cut short.
    - in: status.admission.podSetAssignments[*].topologyAssignment
      rules:
        - set: slices
          replaces: domains
          expression: |-
            size(item.domains) == 0 ? [] : [{
              "domainCount": dyn(size(item.domains)),
              "podCounts": dyn(cel.bind(counts, item.domains.map(d, d.count),
                counts.all(n, n == counts[0]) ? {"universal": dyn(counts[0])} : {"individual": dyn(counts)})),
              "valuesPerLevel": dyn(lists.range(size(item.levels)).map(level,
                cel.bind(column, item.domains.map(d, string(d.values[level])),
                cel.bind(first, column[0],
                cel.bind(shortest, math.least(column.map(s, size(s))),
                cel.bind(suffix, lists.range(shortest + 1).map(n, first.substring(size(first) - n))
                  .filter(end, column.all(s, s.endsWith(end))).reverse()[0],
                cel.bind(prefix, lists.range(shortest - size(suffix) + 1).map(n, first.substring(0, n))
                  .filter(start, column.all(s, s.startsWith(start))).reverse()[0],
                column.all(s, s == first) ? {"universal": dyn(first)} : {"individual": dyn({
                  ?"prefix": optional.ofNonZeroValue(dyn(prefix)),
                  ?"suffix": optional.ofNonZeroValue(dyn(suffix)),
                  "roots": dyn(column.map(s, s.substring(size(prefix), size(s) - size(suffix))))
                })})))))))
            }]
