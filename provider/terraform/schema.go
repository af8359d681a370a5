package terraform

import (
	"github.com/hashicorp/terraform-plugin-framework/attr"
	datasourceschema "github.com/hashicorp/terraform-plugin-framework/datasource/schema"
	providerschema "github.com/hashicorp/terraform-plugin-framework/provider/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/pulumi-ordered/pulumi-ordered/provider/terraform/internal/shape"
)

// The framework has three copies of its schema types, whose interfaces are the
// same. So the attributes are built once, in the resource's types.

func resourceSchema(root shape.Root) schema.Schema {
	attributes, blocks := members(root.Type)
	return schema.Schema{MarkdownDescription: root.Description, Attributes: attributes, Blocks: blocks}
}

func providerSchema(root shape.Root) providerschema.Schema {
	attributes, blocks := members(root.Type)
	return providerschema.Schema{
		MarkdownDescription: root.Description,
		Attributes:          retyped[providerschema.Attribute](attributes), Blocks: retyped[providerschema.Block](blocks),
	}
}

func dataSourceSchema(root shape.Root) datasourceschema.Schema {
	attributes, blocks := members(root.Type)
	return datasourceschema.Schema{
		MarkdownDescription: root.Description,
		Attributes:          retyped[datasourceschema.Attribute](attributes), Blocks: retyped[datasourceschema.Block](blocks),
	}
}

func retyped[To, From any](members map[string]From) map[string]To {
	out := make(map[string]To, len(members))
	for name, member := range members {
		out[name] = any(member).(To)
	}
	return out
}

// members makes a block of each object, because the CLIs refuse a misspelt name in
// a block but drop it from a nested attribute.
func members(object *shape.Type) (map[string]schema.Attribute, map[string]schema.Block) {
	attributes, blocks := map[string]schema.Attribute{}, map[string]schema.Block{}
	for _, f := range object.Fields {
		if f.Type.Kind != shape.Object {
			attributes[f.Name] = attribute(f)
			continue
		}
		block := schema.SingleNestedBlock{MarkdownDescription: f.Description}
		block.Attributes, block.Blocks = members(f.Type)
		blocks[f.Name] = block
	}
	return attributes, blocks
}

// attribute never makes one required, since that would fail whenever its block is
// absent. The core reports what is missing.
func attribute(f shape.Field) schema.Attribute {
	text, optional := f.Description, !f.Computed
	switch t := attributeType(f.Type, f.Computed).(type) {
	case types.ListType:
		return schema.ListAttribute{ElementType: t.ElemType, MarkdownDescription: text, Optional: optional, Computed: f.Computed, Sensitive: f.Sensitive}
	case types.MapType:
		return schema.MapAttribute{ElementType: t.ElemType, MarkdownDescription: text, Optional: optional, Computed: f.Computed, Sensitive: f.Sensitive}
	}
	switch f.Type.Kind {
	case shape.Text:
		return schema.StringAttribute{MarkdownDescription: text, Optional: optional, Computed: f.Computed, Sensitive: f.Sensitive}
	case shape.Bool:
		return schema.BoolAttribute{MarkdownDescription: text, Optional: optional, Computed: f.Computed, Sensitive: f.Sensitive}
	case shape.Number:
		return schema.NumberAttribute{MarkdownDescription: text, Optional: optional, Computed: f.Computed, Sensitive: f.Sensitive}
	default:
		return schema.DynamicAttribute{MarkdownDescription: text, Optional: optional, Computed: f.Computed, Sensitive: f.Sensitive}
	}
}

// attributeType gives a list of objects its exact type only where it is computed,
// since nobody can misspell a field there.
func attributeType(t *shape.Type, computed bool) attr.Type {
	if holdsAny(t) || t.Dynamic() && !computed {
		return types.DynamicType
	}
	switch t.Kind {
	case shape.Bool:
		return types.BoolType
	case shape.Number:
		return types.NumberType
	case shape.List:
		return types.ListType{ElemType: attributeType(t.Element, computed)}
	case shape.Map:
		return types.MapType{ElemType: attributeType(t.Element, computed)}
	case shape.Object:
		fields := map[string]attr.Type{}
		for _, f := range t.Fields {
			fields[f.Name] = attributeType(f.Type, computed)
		}
		return types.ObjectType{AttrTypes: fields}
	default:
		return types.StringType
	}
}

func holdsAny(t *shape.Type) bool {
	for _, f := range t.Fields {
		if holdsAny(f.Type) {
			return true
		}
	}
	return t.Kind == shape.Any || t.Element != nil && holdsAny(t.Element)
}
