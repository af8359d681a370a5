# Operators may look at everything but keys, and start and stop machines.
#
# Set CLOUDSTACK_API_URL, CLOUDSTACK_API_KEY and CLOUDSTACK_SECRET_KEY.

terraform {
  required_providers {
    ordered = { source = "pulumi-ordered/ordered" }
  }
}

variable "role_id" {
  type        = string
  description = "The id of a role that you made."
}

resource "ordered_collection" "operators" {
  target {
    cloudstack { role_id = var.role_id }
  }
  safety = "strict"
  items = [
    { value = { rule = "list*Key*", permission = "deny", description = "keys stay private" } },
    { value = { rule = "list*", permission = "allow" } },
    { value = { rule = "startVirtualMachine", permission = "allow" } },
    { value = { rule = "stopVirtualMachine", permission = "allow" } },
    { value = { rule = "queryAsyncJobResult", permission = "allow" } },
    { value = { rule = "*", permission = "deny", description = "everything else" } },
  ]
}

output "permissions" {
  value = ordered_collection.operators.entries
}
