package conversion_test

import (
	"context"
	"fmt"
	"log"
	"strings"

	"github.com/crdshift/crdshift/apis/packs"
	"github.com/crdshift/crdshift/conversion"
	"github.com/crdshift/crdshift/migrate/files"
)

func ExampleRegistry_WithTarget() {
	registry, _, err := new(conversion.Registry).WithTarget(conversion.Target{Packs: packs.Files(), For: []string{"kubernetes@1.25"}})
	if err != nil {
		log.Fatal(err)
	}
	set, err := files.Find(files.Input{Paths: []string{"-"}, Stdin: strings.NewReader("apiVersion: batch/v1beta1\nkind: CronJob\nmetadata: {name: a}\n")})
	if err != nil {
		log.Fatal(err)
	}
	report, err := set.Status(context.Background(), registry)
	if err != nil {
		log.Fatal(err)
	}
	for _, use := range report.Summary.Versions {
		fmt.Println(use.APIVersion, use.Kind, "goes in", use.RemovedIn, "and becomes", use.Target)
	}
	// Output: batch/v1beta1 CronJob goes in kubernetes 1.25 and becomes batch/v1
}
