using System.Collections.Generic;
using Pulumi;
using PulumiOrdered.Ordered;
using PulumiOrdered.Ordered.Inputs;

return await Deployment.RunAsync(() =>
{
    var rules = new Collection("rules", new()
    {
        Target = new TargetArgs { File = new FileTargetArgs { Path = "pg_hba.conf", Format = FileFormat.PgHba } },
        Placement = new PlacementArgs { Position = Position.First },
        // PostgreSQL takes the first rule that matches.
        Items =
        {
            Rule("guests", "host", "all", "all", "10.0.9.0/24", "reject"),
            Rule("app", "host", "shop", "app", "10.0.0.0/16", "scram-sha-256"),
            Rule("admins", "hostssl", "all", "+admins", "10.0.0.0/8", "cert"),
        },
    });

    return new Dictionary<string, object?> { ["firstRule"] = rules.Entries.Apply(entries => entries[0].Key) };
});

static ItemArgs Rule(string key, string type, string database, string user, string address, string method) => new()
{
    Key = key,
    Value = { ["type"] = type, ["database"] = database, ["user"] = user, ["address"] = address, ["method"] = method },
};
