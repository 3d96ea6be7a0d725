package ewsfront

import (
	"bytes"
	"encoding/base64"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"
)

const (
	soapSpace     = "http://schemas.xmlsoap.org/soap/envelope/"
	messagesSpace = "http://schemas.microsoft.com/exchange/services/2006/messages"
	typesSpace    = "http://schemas.microsoft.com/exchange/services/2006/types"
	errorsSpace   = "http://schemas.microsoft.com/exchange/services/2006/errors"

	maxDepth = 200
)

// node is an XML element. A nil node reads as an empty one.
// The front works on trees, not on structs, since encoding/xml checks no order and cannot write what Exchange writes.
type node struct {
	// space is the namespace of an element that was read. One to be written has its prefix in name.
	space, name string
	attrs       []attr
	text        string
	children    []*node
}

type attr struct{ name, value string }

// el builds an element from attributes, child elements and a value. Nil children are left out.
func el(name string, content ...any) *node {
	n := &node{name: name}
	for _, part := range content {
		switch part := part.(type) {
		case attr:
			n.attrs = append(n.attrs, part)
		case []attr:
			n.attrs = append(n.attrs, part...)
		case *node:
			n.children = append(n.children, part)
		case []*node:
			n.children = append(n.children, part...)
		case time.Time:
			n.text = part.UTC().Format(time.RFC3339)
		case []byte:
			n.text = base64.StdEncoding.EncodeToString(part)
		default:
			n.text = fmt.Sprint(part)
		}
	}
	n.children = slices.DeleteFunc(n.children, func(child *node) bool { return child == nil })
	return n
}

// optional is el, but nil if the element would be empty.
func optional(name string, content ...any) *node {
	if n := el(name, content...); n.text != "" || len(n.children)+len(n.attrs) > 0 {
		return n
	}
	return nil
}

// each gives the element that build makes of each entry of list.
func each[T any](list []T, build func(T) *node) []*node {
	nodes := make([]*node, len(list))
	for i, entry := range list {
		nodes[i] = build(entry)
	}
	return nodes
}

// child follows a path of local names.
func (n *node) child(path ...string) *node {
	for _, name := range path {
		at := slices.IndexFunc(n.all(), func(c *node) bool { return c.name == name })
		if at < 0 {
			return nil
		}
		n = n.children[at]
	}
	return n
}

func (n *node) all() []*node {
	if n == nil {
		return nil
	}
	return n.children
}

func (n *node) first() *node {
	if len(n.all()) == 0 {
		return nil
	}
	return n.children[0]
}

// value is the text of the element at path.
func (n *node) value(path ...string) string {
	if n = n.child(path...); n == nil {
		return ""
	}
	return n.text
}

func (n *node) attr(name string) string {
	if n != nil {
		for _, a := range n.attrs {
			if a.name == name {
				return a.value
			}
		}
	}
	return ""
}

func parseXML(data []byte) (*node, error) {
	decoder := xml.NewDecoder(bytes.NewReader(bytes.TrimPrefix(data, []byte("\ufeff"))))
	open := []*node{{}}
	for {
		token, err := decoder.Token()
		top := open[len(open)-1]
		if errors.Is(err, io.EOF) && len(top.children) == 1 {
			return top.children[0], nil
		}
		if err != nil {
			return nil, err
		}
		switch token := token.(type) {
		case xml.StartElement:
			n := &node{space: token.Name.Space, name: token.Name.Local}
			for _, a := range token.Attr {
				if a.Name.Space == "" && a.Name.Local != "xmlns" {
					n.attrs = append(n.attrs, attr{a.Name.Local, a.Value})
				}
			}
			top.children = append(top.children, n)
			open = append(open, n)
			if len(open) > maxDepth {
				return nil, errors.New("elements are nested too deeply")
			}
		case xml.EndElement:
			open = open[:len(open)-1]
		case xml.CharData:
			top.text += string(token)
		case xml.Directive:
			return nil, errors.New("a DTD is prohibited")
		}
	}
}

func (n *node) document() []byte {
	out := bytes.NewBufferString(`<?xml version="1.0" encoding="utf-8"?>`)
	n.write(out)
	return out.Bytes()
}

func (n *node) write(out *bytes.Buffer) {
	out.WriteString("<" + n.name)
	for _, a := range n.attrs {
		out.WriteString(" " + a.name + `="`)
		escape(out, a.value)
		out.WriteByte('"')
	}
	if n.text == "" && len(n.children) == 0 {
		out.WriteString("/>")
		return
	}
	out.WriteByte('>')
	escape(out, n.text)
	for _, child := range n.children {
		child.write(out)
	}
	out.WriteString("</" + n.name + ">")
}

// escape writes control characters as references, as Exchange does although XML 1.0 forbids them (ews-java-api#156).
func escape(out *bytes.Buffer, text string) {
	out.Grow(len(text))
	for _, r := range text {
		switch {
		case r == '<':
			out.WriteString("&lt;")
		case r == '>':
			out.WriteString("&gt;")
		case r == '&':
			out.WriteString("&amp;")
		case r == '"':
			out.WriteString("&quot;")
		case r < ' ' && r != '\n' && r != '\t', r == 0xfffe, r == 0xffff:
			fmt.Fprintf(out, "&#x%X;", r)
		default:
			out.WriteRune(r)
		}
	}
}
