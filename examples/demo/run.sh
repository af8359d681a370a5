#!/bin/sh
# Takes the program beside this script through its life, in a scratch folder with
# a local backend. `make demo` builds what it needs.
set -eu
root=$(cd "$(dirname "$0")/../.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cp "$root/examples/demo/Pulumi.yaml" "$scratch"
cd "$scratch"
export PULUMI_HOME="$scratch/home" PULUMI_BACKEND_URL="file://$scratch" PULUMI_CONFIG_PASSPHRASE=demo \
	PULUMI_SKIP_UPDATE_CHECK=true PULUMI_DISABLE_AUTOMATIC_PLUGIN_ACQUISITION=true PULUMI_DISABLE_REGISTRY_RESOLVE=true

pulumi() { "$root/bin/pulumi" --non-interactive "$@"; }
step() { printf '\n=== %s\n' "$1"; }
show() { sed 's/^/    | /' pg_hba.conf; }
# swap exchanges the first line of a file that has some text with the line below it.
swap() {
	awk -v text="$1" '!done && index($0, text) { held = $0; getline; print; print held; done = 1; next } { print }' "$2" >swapped
	mv swapped "$2"
}
must_fail() {
	if "$@"; then
		echo "the demo went wrong: this step should have failed" >&2
		exit 1
	fi
}

pulumi plugin install resource ordered 0.0.1 --file "$root/bin/pulumi-resource-ordered" >/dev/null
pulumi stack init demo >/dev/null

step "pg_hba.conf holds another team's rules"
printf '%s\n' '# database team' 'local all postgres peer' 'host all monitor 10.1.0.5/32 scram-sha-256' >pg_hba.conf
cp pg_hba.conf theirs.conf
show

step 'pulumi up: our two rules go below theirs'
pulumi up --yes --skip-preview
cp pg_hba.conf wanted.conf
show

step 'A pull request swaps our two rules. Its preview shows who would get in, and fails'
swap 'key: block-lab' Pulumi.yaml
must_fail pulumi preview
cmp pg_hba.conf wanted.conf
cp "$root/examples/demo/Pulumi.yaml" .

step 'Someone makes the same swap in the file by hand'
swap reject pg_hba.conf
show

step 'pulumi refresh: the change of order shows, and so does what it lets in'
pulumi refresh --yes --skip-preview --diff

step 'pulumi up: one move mends it'
pulumi up --yes --skip-preview
show
cmp pg_hba.conf wanted.conf

step 'pulumi destroy: their rules stay'
pulumi destroy --yes --skip-preview >/dev/null
show
cmp pg_hba.conf theirs.conf
