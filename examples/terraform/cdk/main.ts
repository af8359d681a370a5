// Keeps three lines in order in a file that others write to as well.
import { resolve } from "node:path";
import { App, TerraformStack } from "cdktn";
import { Collection } from "./.gen/providers/ordered/collection";
import { OrderedProvider } from "./.gen/providers/ordered/provider";

const app = new App();
const stack = new TerraformStack(app, "rules");
new OrderedProvider(stack, "ordered");

new Collection(stack, "rules", {
  // The CLI runs in the folder of the synthesised stack, so the path is absolute.
  target: { file: { path: resolve("rules.txt") } },
  placement: { position: "first" },
  itemsJson: JSON.stringify([
    { key: "guests", value: { line: "deny 10.0.9.0/24" } },
    { key: "office", value: { line: "allow 10.0.0.0/16" } },
    { key: "backup", value: { line: "allow 192.168.1.7" } },
  ]),
});

app.synth();
