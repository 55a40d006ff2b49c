package snapshot_test

import (
	"context"
	"fmt"
	"log"

	"github.com/crdshift/crdshift/apis"
	"github.com/crdshift/crdshift/apis/packs"
	"github.com/crdshift/crdshift/conversion"
	"github.com/crdshift/crdshift/migrate/snapshot"
)

func ExampleSnapshot_Migrate() {
	registry, err := conversion.NewRegistry(apis.Kinds()...)
	if err != nil {
		log.Fatal(err)
	}
	s, err := snapshot.Open(context.Background(), "etcd.db")
	if err != nil {
		log.Fatal(err)
	}
	defer s.Close()
	report, err := s.Migrate(context.Background(), registry, snapshot.Options{Out: "migrated.db"})
	if err == nil {
		fmt.Println(report.Summary.Converted, "objects converted, with", report.Summary.Errors, "errors")
	}
}

func ExampleSnapshot_Upgrade() {
	registry, _, err := new(conversion.Registry).WithTarget(conversion.Target{Packs: packs.Files(), For: []string{"flux@2.7"}})
	if err != nil {
		log.Fatal(err)
	}
	s, err := snapshot.Open(context.Background(), "etcd.db")
	if err != nil {
		log.Fatal(err)
	}
	defer s.Close()
	report, err := s.Upgrade(context.Background(), registry, snapshot.UpgradeOptions{Out: "migrated.db"})
	if err == nil {
		fmt.Println(report.Summary.Errors, "findings still block the upgrade")
	}
}
