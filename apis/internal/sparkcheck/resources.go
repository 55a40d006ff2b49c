package sparkcheck

import (
	"cmp"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/crdshift/crdshift/conversion/finding"
	"github.com/crdshift/crdshift/internal/quantity"
)

const mebibyte = 1 << 20

var (
	// sparkSize is Spark's own notation, in which a bare number means MiB.
	sparkSize = regexp.MustCompile(`(?i)^(\d+)(?:([kmgtp])b?|(b))?$`)
	// limitSize is what the operator rewrites into a binary Kubernetes quantity.
	limitSize = regexp.MustCompile(`(?i)^(\d+(?:\.\d+)?)([kmgtp])b?$`)
)

func parseQuantity(text string) (resource.Quantity, bool) {
	if quantity.Costly(text) {
		return resource.Quantity{}, false
	}
	parsed, err := resource.ParseQuantity(text)
	return parsed, err == nil
}

// parseLimit reads memoryLimit as the operator's pod webhook does, giving MiB.
func parseLimit(text string) (float64, bool) {
	text = strings.TrimSpace(text)
	if m := limitSize.FindStringSubmatch(text); m != nil {
		text = m[1] + strings.ToUpper(m[2]) + "i"
	}
	limit, ok := parseQuantity(text)
	return limit.AsApproximateFloat64() / mebibyte, ok
}

// parseSparkSize gives whole MiB. A bare number is in the given unit.
func parseSparkSize(text, unit string) (int64, bool) {
	m := sparkSize.FindStringSubmatch(strings.TrimSpace(text))
	if m == nil {
		return 0, false
	}
	n, err := strconv.ParseFloat(m[1], 64)
	power := strings.Index("bkmgtp", strings.ToLower(cmp.Or(m[2], m[3], unit)))
	return int64(min(n*float64(int64(1)<<(10*power))/mebibyte, 1<<50)), err == nil
}

func (r role) memoryLimit() []finding.Finding {
	if r.MemoryLimit == nil {
		return nil
	}
	field := r.path("memoryLimit")
	limit, ok := parseLimit(*r.MemoryLimit)
	if !ok {
		return warn(codeMemoryLimit, field, "write it like 512m, 2g or 2Gi",
			"%s is %q, which the operator cannot parse, so the pod will be rejected", field, *r.MemoryLimit)
	}
	memory, extra, ok := r.memoryRequest()
	if !ok || limit >= float64(memory+extra) {
		return nil
	}
	hint := fmt.Sprintf("raise it to at least %dm", memory+extra)
	if _, err := strconv.Atoi(strings.TrimSpace(*r.MemoryLimit)); err == nil {
		hint += "; a bare number means bytes here"
	}
	return warn(codeMemoryLimit, field, hint, "%s is %q, below the pod's request of %d MiB (%d of memory and %d of overhead), so the pod will be invalid",
		field, *r.MemoryLimit, memory+extra, memory, extra)
}

// memoryRequest returns the two parts of the pod's request in MiB, or false if a setting does not parse.
func (r role) memoryRequest() (memory, extra int64, ok bool) {
	ok = true
	size := func(field *string, key, unit string, fallback int64) int64 {
		text, set := r.setting(field, key)
		if !set {
			return fallback
		}
		n, parsed := parseSparkSize(text, unit)
		ok = ok && parsed
		return n
	}
	conf := "spark." + r.name + "."
	memory = size(r.Memory, conf+"memory", "m", 1024)

	factor := 0.1
	if r.app.Type == "Python" || r.app.Type == "R" {
		factor = 0.4
	}
	// The role's own key beats the general one, which is what the field sets.
	text, set := r.setting(nil, conf+"memoryOverheadFactor")
	if !set {
		text, set = r.setting(r.app.MemoryOverheadFactor, "spark.kubernetes.memoryOverheadFactor")
	}
	if set {
		var err error
		factor, err = strconv.ParseFloat(text, 64)
		ok = ok && err == nil
	}
	least := size(nil, conf+"minMemoryOverhead", "m", 384)
	extra = size(r.MemoryOverhead, conf+"memoryOverhead", "m", max(least, int64(factor*float64(memory))))

	if r.name == "executor" && r.app.Type == "Python" {
		extra += size(nil, "spark.executor.pyspark.memory", "m", 0)
	}
	if r.name == "executor" && strings.EqualFold(r.app.SparkConf["spark.memory.offHeap.enabled"], "true") {
		extra += size(nil, "spark.memory.offHeap.size", "b", 0)
	}
	return memory, extra, ok
}

func (r role) coreLimit() []finding.Finding {
	if r.CoreLimit == nil {
		return nil
	}
	field := r.path("coreLimit")
	limit, ok := parseQuantity(*r.CoreLimit)
	if !ok {
		return warn(codeCoreLimit, field, "write it like 1200m or 2", "%s is %q, which is not a CPU quantity", field, *r.CoreLimit)
	}
	text, set := r.setting(r.coreRequest, "spark.kubernetes."+r.name+".request.cores")
	if !set && r.Cores != nil {
		text = strconv.Itoa(int(*r.Cores))
	} else if !set {
		text = cmp.Or(r.app.SparkConf["spark."+r.name+".cores"], "1")
	}
	if request, ok := parseQuantity(text); !ok || request.Cmp(limit) <= 0 {
		return nil
	}
	return warn(codeCoreLimit, field, "raise coreLimit, or set a smaller coreRequest",
		"%s is %q, below the pod's CPU request of %s, so the pod will be invalid", field, *r.CoreLimit, text)
}
