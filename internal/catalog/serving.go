package catalog

// ForWebhook returns the catalog with no target, and with its packs as plain converters. In a file a pack runs without
// schemas, but a webhook must prune by them, and save in the remainder whatever the pack has no place for.
func (c *Catalog) ForWebhook() *Catalog {
	out := c.clone()
	for gk, k := range c.kinds {
		if k.Schemaless {
			k = out.edit(gk)
			convertible := k.Convertible
			k.UseConverter(k.Converter) // for the target's release and answers
			k.Convertible, k.Schemaless = convertible, false
		}
	}
	return out
}
