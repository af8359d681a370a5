package example;

import com.pulumi.Context;
import com.pulumi.Pulumi;
import com.pulumiordered.ordered.Collection;
import com.pulumiordered.ordered.CollectionArgs;
import com.pulumiordered.ordered.enums.FileFormat;
import com.pulumiordered.ordered.enums.Position;
import com.pulumiordered.ordered.inputs.ExpectationArgs;
import com.pulumiordered.ordered.inputs.FileTargetArgs;
import com.pulumiordered.ordered.inputs.ItemArgs;
import com.pulumiordered.ordered.inputs.PlacementArgs;
import com.pulumiordered.ordered.inputs.TargetArgs;
import java.util.Map;

/** Keeps three rules, in order, at the top of pg_hba.conf. */
public final class App {
    private App() {}

    public static void main(String[] args) {
        Pulumi.run(App::program);
    }

    static void program(Context ctx) {
        // PostgreSQL takes the first rule that matches.
        ItemArgs[] items = {
            rule("guests", "host", "all", "all", "10.0.9.0/24", "reject"),
            rule("app", "host", "shop", "app", "10.0.0.0/16", "scram-sha-256"),
            rule("admins", "hostssl", "all", "+admins", "10.0.0.0/8", "cert"),
        };
        var rules = new Collection("rules", CollectionArgs.builder()
            .target(TargetArgs.builder().file(FileTargetArgs.builder().path("pg_hba.conf").format(FileFormat.PgHba).build()).build())
            .placement(PlacementArgs.builder().position(Position.First).build())
            .items(items)
            .expect(ExpectationArgs.builder().name("no way in from outside").request(Map.of("address", "192.0.2.0/24")).verdict("deny").build())
            .build());

        ctx.export("firstRule", rules.entries().applyValue(entries -> entries.get(0).key()));
    }

    private static ItemArgs rule(String key, String type, String database, String user, String address, String method) {
        return ItemArgs.builder().key(key).value(Map.of("type", type, "database", database, "user", user, "address", address, "method", method)).build();
    }
}
