package main

import (
	"encoding/xml"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/m365mail/m365mail/internal/config"
	"github.com/m365mail/m365mail/internal/policy"
)

// writeTemplates makes the Group Policy templates, in the layout of a PolicyDefinitions folder.
func (r *release) writeTemplates() error {
	dir := filepath.Join(r.work, "templates")
	if err := os.MkdirAll(filepath.Join(dir, "en-US"), 0o755); err != nil {
		return err
	}
	admx, adml := templates()
	for name, root := range map[string]element{"m365mail.admx": admx, "en-US/m365mail.adml": adml} {
		content, err := xml.MarshalIndent(root, "", "  ")
		if err != nil {
			return err
		}
		if err := os.WriteFile(filepath.Join(dir, name), fmt.Appendf(nil, "%s%s\n", xml.Header, content), 0o644); err != nil {
			return err
		}
	}
	return writeZip(r.output(fmt.Sprintf("%s_%s_admx.zip", product, r.version)), os.DirFS(dir))
}

type element struct {
	XMLName  xml.Name
	Attrs    []xml.Attr `xml:",any,attr"`
	Text     string     `xml:",chardata"`
	Children []element  `xml:",any"`
}

// tag makes an element. attributes are names and values in turn.
func tag(name string, attributes ...string) element {
	e := element{XMLName: xml.Name{Local: name}}
	for i := 0; i < len(attributes); i += 2 {
		e.Attrs = append(e.Attrs, xml.Attr{Name: xml.Name{Local: attributes[i]}, Value: attributes[i+1]})
	}
	return e
}

func (e element) with(children ...element) element {
	e.Children = children
	return e
}

func (e element) text(text string) element {
	e.Text = text
	return e
}

// definitions collects the parts of the two files, whose schema is in [MS-GPREG].
type definitions struct {
	policies, texts, presentations []element
}

// addText adds a text to the language file, and gives the reference to it.
func (d *definitions) addText(id, text string) string {
	id = strings.ReplaceAll(id, "-", "_")
	d.texts = append(d.texts, tag("string", "id", id).text(text))
	return "$(string." + id + ")"
}

// templates stands on no Windows template, so that Intune imports it by itself.
func templates() (admx, adml element) {
	var d definitions
	for _, key := range policy.Keys() {
		key.Description += "\n\nDefault: " + key.Default + ". Once any m365mail setting is configured, people can only tighten the defaults."
		d.add("", key)
	}
	for _, preset := range config.PresetKeys() {
		key := policy.Key{Name: preset.Name, Title: preset.Title, Kind: preset.Kind, Choices: preset.Choices}
		if !preset.RequireOnly {
			key.Description = preset.Description + "\n\nUsed where a person's own config does not set it."
			d.add("defaults", key)
		}
		key.Description = preset.Description + "\n\nReplaces what a person's own config says."
		d.add("require", key)
	}

	parent := tag("parentCategory", "ref", product)
	supported := tag("definition", "name", "supported", "displayName", d.addText("supported", "m365mail 0.1.0 or later"))
	const namespace = "http://schemas.microsoft.com/GroupPolicy/2006/07/PolicyDefinitions"
	header := []string{"xmlns", namespace, "revision", "1.0", "schemaVersion", "1.0"}
	admx = tag("policyDefinitions", header...).with(
		tag("policyNamespaces").with(tag("target", "prefix", product, "namespace", "M365mail.Policies")),
		tag("resources", "minRequiredRevision", "1.0"),
		tag("supportedOn").with(tag("definitions").with(supported)),
		tag("categories").with(
			tag("category", "name", product, "displayName", d.addText(product, product)),
			tag("category", "name", "defaults", "displayName", d.addText("defaults", "Default settings")).with(parent),
			tag("category", "name", "require", "displayName", d.addText("require", "Required settings")).with(parent),
		),
		tag("policies").with(d.policies...),
	)
	adml = tag("policyDefinitionResources", header...).with(
		tag("displayName").text(product),
		tag("description").text("Limits and presets for m365mail"),
		tag("resources").with(tag("stringTable").with(d.texts...), tag("presentationTable").with(d.presentations...)),
	)
	return admx, adml
}

// add defines one key. table is "defaults", "require", or "" for a rule.
func (d *definitions) add(table string, key policy.Key) {
	id, category, registryKey := key.Name, product, config.RegistryKey
	if table != "" {
		id, category, registryKey = table+"_"+key.Name, table, registryKey+`\`+table
	}
	if key.Kind == policy.List || key.Kind == policy.Folders {
		key.Description += "\n\nOne entry on each line."
		if key.Choices != nil {
			key.Description += " Choose from: " + strings.Join(key.Choices, ", ") + "."
		}
	}
	attributes := []string{"name", id, "class", "Machine", "key", registryKey,
		"displayName", d.addText(id, key.Title), "explainText", d.addText(id+"_help", key.Description)}
	children := []element{tag("parentCategory", "ref", category), tag("supportedOn", "ref", "supported")}

	if key.Kind == policy.Switch {
		attributes = append(attributes, "valueName", key.Name)
		children = append(children,
			tag("enabledValue").with(tag("decimal", "value", "1")),
			tag("disabledValue").with(tag("decimal", "value", "0")))
	} else {
		value, control := d.input(id+"_value", key)
		attributes = append(attributes, "presentation", "$(presentation."+id+")")
		children = append(children, tag("elements").with(value))
		d.presentations = append(d.presentations, tag("presentation", "id", id).with(control))
	}
	d.policies = append(d.policies, tag("policy", attributes...).with(children...))
}

// input gives the registry value of a key, and the control that edits it.
func (d *definitions) input(id string, key policy.Key) (value, control element) {
	switch {
	case key.Kind == policy.Number:
		most := strconv.Itoa(policy.MaxNumber)
		return tag("decimal", "id", id, "valueName", key.Name, "required", "true", "minValue", "0", "maxValue", most),
			tag("decimalTextBox", "refId", id, "defaultValue", key.Default).text(key.Title)
	case key.Kind != policy.Text:
		// The default length of 1,023 characters is too short for a company's domains.
		return tag("multiText", "id", id, "valueName", key.Name, "maxLength", "32767"), tag("multiTextBox", "refId", id).text(key.Title)
	case key.Choices != nil:
		var items []element
		for _, choice := range key.Choices {
			if choice != "syslog" { // Windows has none.
				item := tag("item", "displayName", d.addText(id+"_"+choice, choice))
				items = append(items, item.with(tag("value").with(tag("string").text(choice))))
			}
		}
		return tag("enum", "id", id, "valueName", key.Name, "required", "true").with(items...),
			tag("dropdownList", "refId", id, "noSort", "true").text(key.Title)
	}
	return tag("text", "id", id, "valueName", key.Name, "required", "true"), tag("textBox", "refId", id).with(tag("label").text(key.Title))
}
