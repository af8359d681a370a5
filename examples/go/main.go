// Command pg-hba keeps three rules, in order, at the top of pg_hba.conf.
package main

import (
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/pulumi-ordered/pulumi-ordered/sdk/go/ordered"
)

func main() { pulumi.Run(program) }

func program(ctx *pulumi.Context) error {
	rules, err := ordered.NewCollection(ctx, "rules", &ordered.CollectionArgs{
		Target:    ordered.TargetArgs{File: ordered.FileTargetArgs{Path: pulumi.String("pg_hba.conf"), Format: ordered.FileFormatPgHba}},
		Placement: ordered.PlacementArgs{Position: ordered.PositionFirst},
		// PostgreSQL takes the first rule that matches.
		Items: ordered.ItemArray{
			rule("guests", "host", "all", "all", "10.0.9.0/24", "reject"),
			rule("app", "host", "shop", "app", "10.0.0.0/16", "scram-sha-256"),
			rule("admins", "hostssl", "all", "+admins", "10.0.0.0/8", "cert"),
		},
		Expect: ordered.ExpectationArray{ordered.ExpectationArgs{
			Name:    pulumi.String("no way in from outside"),
			Request: pulumi.ToMap(map[string]any{"address": "192.0.2.0/24"}),
			Verdict: pulumi.String("deny"),
		}},
	})
	if err != nil {
		return err
	}
	ctx.Export("firstRule", rules.Entries.Index(pulumi.Int(0)).Key())
	return nil
}

func rule(key, kind, database, user, address, method string) ordered.ItemArgs {
	value := map[string]any{"type": kind, "database": database, "user": user, "address": address, "method": method}
	return ordered.ItemArgs{Key: pulumi.String(key), Value: pulumi.ToMap(value)}
}
