package crd

import apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

// keepUnknown makes a schema say what its CRD's preserveUnknownFields did: that
// nothing is pruned. A CRD with a webhook cannot have that flag, and clearing
// it alone would erase every stored field that the schema does not list.
func keepUnknown(root *apiextensionsv1.JSONSchemaProps) {
	embedded := root.XEmbeddedResource
	root.XEmbeddedResource = true // the root is a resource without saying so
	keepUnknownIn(root)
	root.XEmbeddedResource = embedded
}

func keepUnknownIn(s *apiextensionsv1.JSONSchemaProps) {
	for name, property := range s.Properties {
		if name != "metadata" || !s.XEmbeddedResource {
			keepUnknownIn(&property)
			s.Properties[name] = property
		}
	}
	if s.Items != nil && s.Items.Schema != nil {
		keepUnknownIn(s.Items.Schema)
	} else if s.Type == "array" { // which such a CRD may leave without items
		s.Items = &apiextensionsv1.JSONSchemaPropsOrArray{Schema: &apiextensionsv1.JSONSchemaProps{XPreserveUnknownFields: new(true), Nullable: true}}
	}
	switch values := s.AdditionalProperties; {
	case values != nil && values.Schema != nil:
		keepUnknownIn(values.Schema)
	case s.Type == "object", s.Type == "" && !s.XIntOrString:
		s.XPreserveUnknownFields = new(true)
		s.AdditionalProperties = nil
	}
}
