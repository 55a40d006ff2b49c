// Package forward reaches a Service from outside its cluster, as kubectl port-forward does.
package forward

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"slices"
	"strconv"
	"sync"

	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	coreclient "k8s.io/client-go/kubernetes/typed/core/v1"
	discoveryclient "k8s.io/client-go/kubernetes/typed/discovery/v1"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/portforward"
	"k8s.io/client-go/transport/spdy"
	"k8s.io/streaming/pkg/httpstream"
)

// Service is one port of a Service.
type Service struct {
	Namespace, Name string
	Port            int32
}

// Dialer opens a connection, whatever the address.
type Dialer func(ctx context.Context, network, address string) (net.Conn, error)

// To returns a dialer that leads to a ready pod of the Service. Its first
// call opens a port on loopback, which is forwarded until ctx ends.
func To(ctx context.Context, config *rest.Config, service Service) Dialer {
	open := sync.OnceValues(func() (string, error) { return service.open(ctx, config) })
	return func(ctx context.Context, network, _ string) (net.Conn, error) {
		address, err := open()
		if err != nil {
			return nil, fmt.Errorf("forwarding a port to the webhook's Service: %w", err)
		}
		return new(net.Dialer).DialContext(ctx, network, address)
	}
}

// open returns the local address.
func (s Service) open(ctx context.Context, config *rest.Config) (string, error) {
	core, err := coreclient.NewForConfig(config)
	if err != nil {
		return "", err
	}
	discovery, err := discoveryclient.NewForConfig(config)
	if err != nil {
		return "", err
	}
	pod, port, err := s.readyPod(ctx, core, discovery)
	if err != nil {
		return "", err
	}
	dialer, err := upgrader(config, core.RESTClient().Post().Namespace(s.Namespace).Resource("pods").Name(pod).SubResource("portforward"))
	if err != nil {
		return "", err
	}
	ready := make(chan struct{})
	forwarder, err := portforward.NewOnAddressesForStreamingWithContext(ctx, dialer, []string{"127.0.0.1"}, []string{fmt.Sprintf(":%d", port)}, ready, nil, nil)
	if err != nil {
		return "", err
	}
	ended := make(chan error, 1)
	go func() { ended <- forwarder.ForwardPorts() }()
	select {
	case err := <-ended:
		return "", errors.Join(err, ctx.Err())
	case <-ready:
	}
	ports, err := forwarder.GetPorts()
	if err != nil {
		return "", err
	}
	return net.JoinHostPort("127.0.0.1", strconv.Itoa(int(ports[0].Local))), nil
}

// readyPod finds a pod and its port as the cluster's own routing does, in the Service's EndpointSlices.
func (s Service) readyPod(ctx context.Context, core coreclient.ServicesGetter, discovery discoveryclient.EndpointSlicesGetter) (pod string, port int32, _ error) {
	service, err := core.Services(s.Namespace).Get(ctx, s.Name, metav1.GetOptions{})
	if err != nil {
		return "", 0, err
	}
	i := slices.IndexFunc(service.Spec.Ports, func(p corev1.ServicePort) bool { return p.Port == s.Port })
	if i < 0 {
		return "", 0, fmt.Errorf("the Service has no port %d", s.Port)
	}
	list, err := discovery.EndpointSlices(s.Namespace).List(ctx, metav1.ListOptions{LabelSelector: discoveryv1.LabelServiceName + "=" + s.Name})
	if err != nil {
		return "", 0, err
	}
	for _, slice := range list.Items {
		named := slices.IndexFunc(slice.Ports, func(p discoveryv1.EndpointPort) bool {
			return p.Port != nil && p.Name != nil && *p.Name == service.Spec.Ports[i].Name
		})
		ready := slices.IndexFunc(slice.Endpoints, func(e discoveryv1.Endpoint) bool {
			isPod := e.TargetRef != nil && e.TargetRef.Kind == "Pod"
			isReady := e.Conditions.Ready == nil || *e.Conditions.Ready
			return isPod && isReady
		})
		if named >= 0 && ready >= 0 {
			return slice.Endpoints[ready].TargetRef.Name, *slice.Ports[named].Port, nil
		}
	}
	return "", 0, errors.New("the Service has no ready pod")
}

// upgrader tries WebSockets, and then SPDY for the servers before Kubernetes 1.31, as kubectl does.
func upgrader(config *rest.Config, request *rest.Request) (httpstream.Dialer, error) {
	websocket, err := portforward.NewSPDYOverWebsocketDialerForStreaming(request.URL(), config)
	if err != nil {
		return nil, err
	}
	transport, upgrade, err := spdy.RoundTripperFor(config)
	if err != nil {
		return nil, err
	}
	older := spdy.NewDialerForStreaming(upgrade, &http.Client{Transport: transport}, http.MethodPost, request.URL())
	return portforward.NewFallbackDialerForStreaming(websocket, older, func(err error) bool {
		return httpstream.IsUpgradeFailure(err) || httpstream.IsHTTPSProxyError(err)
	}), nil
}
