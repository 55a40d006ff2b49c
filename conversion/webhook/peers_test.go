//go:build unix

package webhook_test

import (
	"encoding/json"
	"math"
	"net/http"
	"strconv"

	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	ctrlconversion "sigs.k8s.io/controller-runtime/pkg/conversion"
	stock "sigs.k8s.io/controller-runtime/pkg/webhook/conversion"

	"github.com/crdshift/crdshift/apis/spark/v1beta1"
	"github.com/crdshift/crdshift/apis/spark/v1beta2"
	"github.com/crdshift/crdshift/conversion/webhook"
	"github.com/crdshift/crdshift/internal/testkit/must"
)

// stockHandler is controller-runtime's, as an operator would set it up: v1beta2 is the hub, so an object takes one step.
func stockHandler(old runtime.Object) http.Handler {
	scheme := runtime.NewScheme()
	for version, obj := range map[string]runtime.Object{"v1beta1": old, "v1beta2": &hub{}} {
		scheme.AddKnownTypeWithName(schema.GroupVersionKind{Group: "sparkoperator.k8s.io", Version: version, Kind: "SparkApplication"}, obj)
	}
	return stock.NewWebhookHandler(scheme, stock.NewRegistry())
}

type hub struct{ v1beta2.SparkApplication }

func (*hub) Hub() {}

// spoke has the cheapest converter that is right for the benchmark's objects: it assigns only the fields that those have, and copies nothing.
type spoke struct{ v1beta1.SparkApplication }

func (s *spoke) ConvertTo(to ctrlconversion.Hub) error {
	in := &s.Spec
	out := to.(*hub)
	out.ObjectMeta = s.ObjectMeta
	pod := func(p *v1beta1.SparkPodSpec) v1beta2.SparkPodSpec {
		return v1beta2.SparkPodSpec{
			Cores: new(int32(math.Ceil(*p.Cores))), CoreLimit: p.CoreLimit, Memory: p.Memory, Labels: p.Labels,
			VolumeMounts: p.VolumeMounts, Tolerations: p.Tolerations, PodSecurityContext: p.PodSecurityContext,
		}
	}
	out.Spec = v1beta2.SparkApplicationSpec{
		Type: in.Type, Mode: in.Mode, SparkVersion: in.SparkVersion, Image: in.Image, ImagePullPolicy: in.ImagePullPolicy, MainClass: in.MainClass,
		MainApplicationFile: in.MainApplicationFile, Arguments: in.Arguments, SparkConf: in.SparkConf, Volumes: in.Volumes,
		RestartPolicy: v1beta2.RestartPolicy(in.RestartPolicy),
		Driver: v1beta2.DriverSpec{
			SparkPodSpec: pod(&in.Driver.SparkPodSpec), ServiceAccount: in.Driver.ServiceAccount, CoreRequest: new(strconv.Itoa(int(*in.Driver.Cores*1000)) + "m"),
		},
		Executor: v1beta2.ExecutorSpec{SparkPodSpec: pod(&in.Executor.SparkPodSpec), Instances: in.Executor.Instances},
	}
	status := &s.Status
	out.Status = v1beta2.SparkApplicationStatus{
		SparkApplicationID: status.SparkApplicationID, SubmissionID: status.SubmissionID, LastSubmissionAttemptTime: status.LastSubmissionAttemptTime,
		DriverInfo: v1beta2.DriverInfo(status.DriverInfo), ApplicationState: v1beta2.ApplicationState(status.ApplicationState),
		ExecutorState: status.ExecutorState, ExecutionAttempts: status.ExecutionAttempts, SubmissionAttempts: status.SubmissionAttempts,
	}
	return nil
}

func (s *spoke) ConvertFrom(from ctrlconversion.Hub) error {
	app := from.(*hub)
	in := &app.Spec
	s.ObjectMeta = app.ObjectMeta
	pod := func(p *v1beta2.SparkPodSpec) v1beta1.SparkPodSpec {
		return v1beta1.SparkPodSpec{
			Cores: new(float64(*p.Cores)), CoreLimit: p.CoreLimit, Memory: p.Memory, Labels: p.Labels,
			VolumeMounts: p.VolumeMounts, Tolerations: p.Tolerations, PodSecurityContext: p.PodSecurityContext,
		}
	}
	s.Spec = v1beta1.SparkApplicationSpec{
		Type: in.Type, Mode: in.Mode, SparkVersion: in.SparkVersion, Image: in.Image, ImagePullPolicy: in.ImagePullPolicy, MainClass: in.MainClass,
		MainApplicationFile: in.MainApplicationFile, Arguments: in.Arguments, SparkConf: in.SparkConf, Volumes: in.Volumes,
		RestartPolicy: v1beta1.RestartPolicy(in.RestartPolicy),
		Driver:        v1beta1.DriverSpec{SparkPodSpec: pod(&in.Driver.SparkPodSpec), ServiceAccount: in.Driver.ServiceAccount},
		Executor:      v1beta1.ExecutorSpec{SparkPodSpec: pod(&in.Executor.SparkPodSpec), Instances: in.Executor.Instances},
	}
	request := resource.MustParse(*in.Driver.CoreRequest)
	s.Spec.Driver.Cores = new(float64(request.MilliValue()) / 1000)
	status := &app.Status
	s.Status = v1beta1.SparkApplicationStatus{
		SparkApplicationID: status.SparkApplicationID, SubmissionID: status.SubmissionID, LastSubmissionAttemptTime: status.LastSubmissionAttemptTime,
		DriverInfo: v1beta1.DriverInfo(status.DriverInfo), ApplicationState: v1beta1.ApplicationState(status.ApplicationState),
		ExecutorState: status.ExecutorState, ExecutionAttempts: status.ExecutionAttempts, SubmissionAttempts: status.SubmissionAttempts,
	}
	return nil
}

// stashing is the usual way to lose nothing: going down, the whole object but its metadata goes into an annotation.
type stashing struct{ spoke }

const stashAnnotation = "example.org/conversion-data"

func (s *stashing) ConvertFrom(from ctrlconversion.Hub) error {
	must.Do(s.spoke.ConvertFrom(from))
	saved := *from.(*hub)
	saved.ObjectMeta = metav1.ObjectMeta{}
	metav1.SetMetaDataAnnotation(&s.ObjectMeta, stashAnnotation, string(must.Get(json.Marshal(saved))))
	return nil
}

func (s *stashing) ConvertTo(to ctrlconversion.Hub) error {
	must.Do(s.spoke.ConvertTo(to))
	out := to.(*hub)
	saved := &hub{}
	must.Do(json.Unmarshal([]byte(s.Annotations[stashAnnotation]), saved))
	out.Spec.Executor.MemoryLimit = saved.Spec.Executor.MemoryLimit
	out.Spec.Driver.Env = saved.Spec.Driver.Env
	delete(out.Annotations, stashAnnotation)
	return nil
}

// rulesHandler makes the same changes to the benchmark's objects by rules.
func rulesHandler() *webhook.Handler {
	return &webhook.Handler{Registry: must.Get(newHandler().Registry.WithRules("rules", []byte(`
format: 1
group: sparkoperator.k8s.io
kind: SparkApplication
hub: v1beta2
versions:
  v1beta1:
    - {move: spec.driver.securityContext, to: spec.driver.podSecurityContext}
    - {move: spec.executor.securityContext, to: spec.executor.podSecurityContext}
    - {move: spec.initContainerImage, to: 'spec.sparkConf["spark.kubernetes.initContainer.image"]'}
    - {move: spec.driver.cores, to: spec.driver.cpu.cores}
    - {move: spec.driver.coreRequest, to: spec.driver.cpu.request}
    - cel: spec.driver.cpu
      toHub: '{"cores": dyn(int(math.ceil(double(self.cores)))), "request": dyn(string(int(double(self.cores) * 1000.0)) + "m")}'
      fromHub: '{"cores": quantity(self.request).asApproximateFloat()}'
    - {move: spec.driver.cpu.cores, to: spec.driver.cores}
    - {move: spec.driver.cpu.request, to: spec.driver.coreRequest}`)))}
}
