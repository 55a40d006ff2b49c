package server

import (
	"crypto/tls"
	"net/http"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/crdshift/crdshift/internal/review"
)

// metrics take their labels only from the registry, so no caller can make them grow.
type metrics struct {
	registry                        *prometheus.Registry
	conversions, overflows, carried *prometheus.CounterVec
	stranded, validations           *prometheus.CounterVec
	latency, remainder              *prometheus.HistogramVec
}

func newMetrics(certificate func(*tls.ClientHelloInfo) (*tls.Certificate, error)) *metrics {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	factory := promauto.With(registry)
	factory.NewGaugeFunc(prometheus.GaugeOpts{Name: "crdshift_certificate_expiry_timestamp_seconds", Help: "When the serving certificate expires."}, func() float64 {
		if c, err := certificate(nil); err == nil && c.Leaf != nil {
			return float64(c.Leaf.NotAfter.Unix())
		}
		return 0
	})
	counter := func(name, help string, labels ...string) *prometheus.CounterVec {
		return factory.NewCounterVec(prometheus.CounterOpts{Name: name, Help: help}, labels)
	}
	return &metrics{
		registry:    registry,
		conversions: counter("crdshift_conversions_total", "Objects converted, by result: success, incomplete or failure.", "crd", "kind", "from", "to", "result"),
		overflows:   counter("crdshift_overflows_total", "Conversions whose remainder did not fit in the annotations.", "crd", "kind"),
		carried:     counter("crdshift_values_carried_total", "Values stored in a remainder annotation, by type: saved (can be restored) or held (fits no schema).", "crd", "kind", "type"),
		stranded:    counter("crdshift_stranded_values_total", "Values of an old version that a conversion left only in the remainder annotation, excluding those that are kept there by design.", "crd", "kind", "version"),
		validations: counter("crdshift_validations_total", "Writes that /validate checked, by result: allowed or rejected.", "crd", "kind", "result"),
		latency: factory.NewHistogramVec(prometheus.HistogramOpts{
			Name: "crdshift_review_duration_seconds", Help: "Time to answer a review, by HTTP status.", Buckets: prometheus.ExponentialBuckets(0.00025, 4, 10),
		}, []string{"code"}),
		remainder: factory.NewHistogramVec(prometheus.HistogramOpts{
			Name: "crdshift_remainder_bytes", Help: "Size of the remainder annotations, for objects that have them. All annotations share 262144 bytes.", Buckets: prometheus.ExponentialBuckets(256, 2, 11),
		}, []string{"crd", "kind"}),
	}
}

func (m *metrics) handler() http.Handler {
	return promhttp.HandlerFor(m.registry, promhttp.HandlerOpts{})
}

func (m *metrics) timed(next http.Handler) http.Handler {
	return promhttp.InstrumentHandlerDuration(m.latency, next)
}

func (m *metrics) count(o review.Outcome, err error) {
	kind := ""
	result := "success"
	if o.CRD != "" {
		kind = o.Object.Kind
	}
	if o.Overflow {
		result = "incomplete"
		m.overflows.WithLabelValues(o.CRD, kind).Inc()
	}
	if err != nil {
		result = "failure"
	}
	m.conversions.WithLabelValues(o.CRD, kind, o.From, o.To, result).Inc()
	if o.Stranded > 0 {
		m.stranded.WithLabelValues(o.CRD, kind, o.From).Add(float64(o.Stranded))
	}
	if o.Bytes > 0 {
		m.remainder.WithLabelValues(o.CRD, kind).Observe(float64(o.Bytes))
	}
	if o.Bytes > 0 && result == "success" {
		m.carried.WithLabelValues(o.CRD, kind, "saved").Add(float64(o.Saved))
		m.carried.WithLabelValues(o.CRD, kind, "held").Add(float64(o.Held))
	}
}

func (m *metrics) countValidation(crd, kind string, allowed bool) {
	result := "rejected"
	if allowed {
		result = "allowed"
	}
	m.validations.WithLabelValues(crd, kind, result).Inc()
}
