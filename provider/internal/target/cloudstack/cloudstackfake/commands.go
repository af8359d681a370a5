package cloudstackfake

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode/utf16"

	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/fake"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/value"
)

// call is one command. Its first failure stands, and voids what it did to rows.
type call struct {
	*cloud
	command string
	project bool
	args    map[string]string
	rows    []fake.Row
	failure *failure
}

func (c *call) fail(status, code int, text string) {
	if c.failure == nil {
		c.failure = &failure{status, code, text}
	}
}

func (c *call) invalid(why string) {
	c.fail(431, 9999, "Unable to execute API command "+strings.ToLower(c.command)+" due to "+why)
}

// pick chooses between the spelling for a role and that for a project role.
func (c *call) pick(role, project string) string {
	if c.project {
		return project
	}
	return role
}

func (c *call) arg(name string, required bool) string {
	text := c.args[name]
	if required && text == "" {
		c.invalid("missing parameter " + name)
	}
	if len(utf16.Encode([]rune(text))) > 255 {
		c.invalid("invalid value. Value greater than max allowed length 255 for param: " + name)
	}
	return text
}

func (c *call) unknown(name, id string) {
	c.invalid(fmt.Sprintf("invalid value. Invalid parameter %s value=%s due to incorrect long value format, "+
		"or entity does not exist or due to incorrect parameter annotation for the field in api cmd class.", name, id))
}

// entity reads an id, which may be that of something deleted.
func (c *call) entity(name string, required bool, known ...string) string {
	id := strings.ToLower(c.arg(name, required))
	if id != "" && !slices.Contains(known, id) {
		c.unknown(name, id)
	}
	return id
}

func (c *call) roles() []string {
	if c.project {
		return []string{ProjectRoleID}
	}
	return []string{RoleID, OtherRoleID, DefaultRoleID}
}

func (c *call) gone(role string) bool { return c.deleted[role] || c.project && c.deleted[ProjectID] }

// row finds a permission of this kind of role.
func (c *call) row(name, id string) int {
	at := slices.IndexFunc(c.rows, func(r fake.Row) bool { return r.ID == id && slices.Contains(c.roles(), r.Table) })
	if at < 0 {
		c.unknown(name, id)
	}
	return at
}

func (c *call) run(verb string, onPermissions bool) value.Object {
	c.rows = slices.Clone(c.rows)
	if c.project {
		c.entity("projectid", true, ProjectID)
	}
	if !onPermissions {
		return c.listRoles()
	}
	if verb == "delete" {
		return c.delete()
	}
	role := c.entity(c.pick("roleid", "projectroleid"), verb != "list", c.roles()...)
	switch verb {
	case "list":
		return c.list(role)
	case "create":
		return c.create(role)
	default:
		return c.update(role)
	}
}

func (c *call) writable(role, done string) {
	if c.gone(role) {
		c.fail(431, 9999, "Invalid role id provided")
	}
	if role == DefaultRoleID {
		c.fail(531, 4365, "Role permission cannot be "+done+" for Default roles")
	}
}

func (c *call) listRoles() value.Object {
	id := c.entity(c.pick("id", "projectroleid"), false, c.roles()...)
	if c.project && c.deleted[ProjectID] {
		c.fail(431, 4350, "Failed to find project by ID.")
	}
	var roles []value.Object
	for _, role := range c.roles() {
		if (id == "" || id == role) && !c.gone(role) {
			roles = append(roles, value.Object{"id": role, "name": "Operators", "isdefault": role == DefaultRoleID})
		}
	}
	if len(roles) == 0 && !c.project {
		return value.Object{"count": 1}
	}
	return listing(c.pick("role", "projectrole"), roles)
}

func listing(key string, rows []value.Object) value.Object {
	if len(rows) == 0 {
		return value.Object{}
	}
	return value.Object{"count": len(rows), key: rows}
}

func (c *call) shown(row fake.Row) value.Object {
	v := maps.Clone(row.Value)
	v["id"], v[c.pick("roleid", "projectroleid")] = row.ID, row.Table
	return v
}

func (c *call) list(role string) value.Object {
	var rows []value.Object
	for _, row := range c.rows {
		if row.Table != role && (role != "" || !slices.Contains(c.roles(), row.Table)) {
			continue
		}
		if c.gone(row.Table) {
			c.fail(530, 9999, `Cannot invoke "com.cloud.projects.Project.getUuid()" because the project is null`)
		}
		v := c.shown(row)
		v[c.pick("rolename", "projectrolename")] = "Operators"
		if c.project {
			v["projectid"] = ProjectID
		}
		rows = append(rows, v)
	}
	return listing(c.pick("rolepermission", "projectrolepermission"), rows)
}

var allowedRule = regexp.MustCompile(`^[a-zA-Z0-9*]+$`)

func isPermission(text string) bool {
	return strings.EqualFold(text, "allow") || strings.EqualFold(text, "deny")
}

func (c *call) create(role string) value.Object {
	rule, permission, description := c.arg("rule", true), c.arg("permission", true), c.arg("description", false)
	c.writable(role, "added")
	switch {
	case !allowedRule.MatchString(rule):
		c.fail(431, 4350, "Only API names and wildcards are allowed, invalid rule provided: "+rule)
	case !isPermission(permission):
		c.fail(431, 9999, "No enum constant org.apache.cloudstack.acl.RolePermissionEntity.Permission."+strings.ToUpper(permission))
	case strings.ContainsFunc(description, func(r rune) bool { return r > 0xffff }):
		c.fail(530, 4250, "Incorrect string value for column 'description'")
	case !slices.ContainsFunc(c.rows, func(r fake.Row) bool { return r.Table == role && strings.EqualFold(r.Name, rule) }):
	case c.project:
		c.fail(530, 4250, "Project role permission for "+rule+" seems to already exist.")
	default:
		c.fail(531, 4365, "Rule already exists for the role: Operators")
	}
	v := value.Object{"rule": rule, "permission": permission}
	if _, sent := c.args["description"]; sent {
		v["description"] = description
	}
	row := c.newRow(role, v)
	c.rows = append(c.rows, row)
	return value.Object{c.pick("rolepermission", "projectrolepermission"): c.shown(row)}
}

func (c *call) update(role string) value.Object {
	c.writable(role, "updated")
	idName := c.pick("ruleid", "projectrolepermissionid")
	id, permission := c.arg(idName, false), c.arg("permission", false)
	if order, sent := c.args["ruleorder"]; sent {
		if id != "" || permission != "" {
			c.fail(431, 9999, "Parameters permission and ruleid must be mutually exclusive with ruleorder")
		}
		return value.Object{"success": order != "" && c.reorder(role, strings.Split(order, ","))}
	}
	if id == "" || permission == "" {
		return value.Object{"success": false}
	}
	if !isPermission(permission) {
		c.fail(431, 9999, "Values for permission parameter should be: allow or deny")
	}
	at := c.row(idName, id)
	if at < 0 || c.rows[at].Table != role {
		return value.Object{"success": false}
	}
	c.rows[at].Value = maps.Clone(c.rows[at].Value)
	c.rows[at].Value["permission"] = strings.ToLower(permission)
	return value.Object{"success": true}
}

func (c *call) reorder(role string, ids []string) bool {
	var places, named []int
	for i, row := range c.rows {
		if row.Table == role {
			places = append(places, i)
		}
	}
	for _, id := range ids {
		named = append(named, c.row("ruleorder", id))
	}
	if !slices.Equal(places, slices.Sorted(slices.Values(named))) {
		c.fail(530, 4250, c.pick("The role's", "Project role's")+
			" rule permissions list has changed while you were making updates, aborted re-ordering of rules. Please try again.")
		return false
	}
	old := slices.Clone(c.rows)
	for i, place := range places {
		c.rows[place] = old[named[i]]
	}
	return true
}

func (c *call) delete() value.Object {
	if at := c.row("id", c.arg("id", true)); at >= 0 {
		c.writable(c.rows[at].Table, "deleted")
		c.rows = slices.Delete(c.rows, at, at+1)
	}
	return value.Object{"success": true}
}
