"""Keeps three rules, in order, at the top of pg_hba.conf."""

import pulumi
import pulumi_ordered as ordered


def rule(key: str, kind: str, database: str, user: str, address: str, method: str) -> ordered.ItemArgsDict:
    """Declare one rule, with its fields in the order of the file."""
    return {"key": key, "value": {"type": kind, "database": database, "user": user, "address": address, "method": method}}


rules = ordered.Collection(
    "rules",
    target={"file": {"path": "pg_hba.conf", "format": ordered.FileFormat.PG_HBA}},
    placement={"position": ordered.Position.FIRST},
    # PostgreSQL takes the first rule that matches.
    items=[
        rule("guests", "host", "all", "all", "10.0.9.0/24", "reject"),
        rule("app", "host", "shop", "app", "10.0.0.0/16", "scram-sha-256"),
        rule("admins", "hostssl", "all", "+admins", "10.0.0.0/8", "cert"),
    ],
    expect=[{"name": "no way in from outside", "request": {"address": "192.0.2.0/24"}, "verdict": "deny"}],
)

pulumi.export("firstRule", rules.entries[0].key)
