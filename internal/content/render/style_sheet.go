package render

import (
	"cmp"
	"iter"
	"slices"
	"strings"

	"github.com/andybalholm/cascadia"
	"golang.org/x/net/html"

	"github.com/m365mail/m365mail/internal/content/csstoken"
)

const (
	// maxStyleWork bounds the selector steps and declarations tried for one body.
	maxStyleWork = 5_000_000
	// selectorWork is what reading one selector counts for.
	selectorWork   = 50
	maxSelector    = 512
	maxRuleNesting = 8
)

// A rule is one selector with its block.
type rule struct {
	steps       []step
	compiled    bool
	specificity cascadia.Specificity
	order       int
	screens     screens
	block       *ruleBlock
}

// A ruleBlock is parsed when one of its selectors first matches. In a template, most never do.
type ruleBlock struct {
	source string
	parsed []declaration
}

func (b *ruleBlock) declarations() []declaration {
	if b.parsed == nil {
		b.parsed = parseDeclarations(b.source)
	}
	return b.parsed
}

// A sheet is a body's style rules, indexed by a class, id or tag that their subject must have.
type sheet struct {
	rules      map[string][]*rule
	count      int
	responsive bool
	work       int
	// inline has each style attribute that was parsed, since editors repeat the same few.
	inline map[string][]declaration
}

// A styleSource is a style element.
type styleSource struct {
	css string
	on  screens
}

func styleSources(root *html.Node) (sources []styleSource) {
	for n := range root.Descendants() {
		if isElement(n, "style") && n.FirstChild != nil {
			sources = append(sources, styleSource{n.FirstChild.Data, screensOf(attribute(n, "media"))})
		}
	}
	return sources
}

func readSheet(sources []styleSource) *sheet {
	s := &sheet{rules: map[string][]*rule{}, inline: map[string][]declaration{}}
	for _, source := range sources {
		css := strings.ReplaceAll(strings.ReplaceAll(source.css, "<!--", " "), "-->", " ")
		s.add(csstoken.ReplaceComments(css, ""), source.on, 0)
	}
	return s
}

func (s *sheet) add(css string, on screens, nesting int) {
	if on == 0 || nesting >= maxRuleNesting {
		return
	}
	for prelude, block := range cssRules(css) {
		switch lower := strings.ToLower(prelude); {
		case strings.HasPrefix(lower, "@media"):
			s.add(block, on&screensOf(lower[len("@media"):]), nesting+1)
		case strings.HasPrefix(lower, "@layer"), strings.HasPrefix(lower, "@supports") && !strings.Contains(lower, "not"):
			s.add(block, on, nesting+1)
		case !strings.HasPrefix(lower, "@"):
			s.addRule(prelude, block, on)
		}
	}
}

// cssRules yields the prelude and the block of each rule. One with no block, such as @import, is passed over.
func cssRules(css string) iter.Seq2[string, string] {
	return func(yield func(prelude, block string) bool) {
		// blockStart is 0 outside a block.
		start, blockStart := 0, 0
		prelude := func() string { return strings.TrimSpace(css[start : blockStart-1]) }
		for t := range csstoken.Separators(css, "{}; ") {
			switch {
			case t.Start == start && t.IsOneOf(" "):
				start = t.End()
			case t.Text == "{":
				blockStart = t.End()
			case t.Text == "}" && blockStart > 0:
				if !yield(prelude(), css[blockStart:t.Start]) {
					return
				}
				start, blockStart = t.End(), 0
			case t.Text == ";" && css[start] == '@':
				start = t.End()
			}
		}
		if blockStart > 0 {
			yield(prelude(), css[blockStart:])
		}
	}
}

func (s *sheet) addRule(selectors, block string, on screens) {
	shared := &ruleBlock{source: block}
	for _, selector := range csstoken.Split(selectors, ",") {
		s.work += selectorWork
		if len(selector) > maxSelector || s.exhausted() {
			continue
		}
		if steps := splitSteps(selector); len(steps) > 0 {
			key := indexKey(steps[len(steps)-1].text)
			s.rules[key] = append(s.rules[key], &rule{steps: steps, order: s.count, screens: on, block: shared})
			s.count++
			s.responsive = s.responsive || on != anyScreen
		}
	}
}

func (s *sheet) exhausted() bool { return s.work > maxStyleWork }

// cascade gives the declarations that apply to an element, weakest first. The caller must not change them.
func (s *sheet) cascade(n *html.Node, screen screens) []declaration {
	matched, inline := s.matchingRules(n, screen), s.inlineStyle(attribute(n, "style"))
	if matched == nil {
		return inline
	}
	var all []declaration
	for _, r := range matched {
		all = append(all, r.block.declarations()...)
	}
	return importantLast(append(all, inline...))
}

func (s *sheet) inlineStyle(style string) []declaration {
	declarations, known := s.inline[style]
	if !known && style != "" {
		declarations = importantLast(parseDeclarations(style))
		s.inline[style] = declarations
	}
	return declarations
}

func importantLast(declarations []declaration) []declaration {
	var important []declaration
	ordinary := declarations[:0]
	for _, d := range declarations {
		if d.important {
			important = append(important, d)
		} else {
			ordinary = append(ordinary, d)
		}
	}
	return append(ordinary, important...)
}

// matchingRules gives an element's rules, weakest first.
func (s *sheet) matchingRules(n *html.Node, screen screens) []*rule {
	if s.count == 0 {
		return nil
	}
	var matched []*rule
	try := func(candidates []*rule) {
		for _, r := range candidates {
			s.work++
			if s.exhausted() {
				return
			}
			if r.screens&screen != 0 && r.compile() && s.matches(r.steps, n) {
				matched = append(matched, r)
				s.work += len(r.block.declarations())
			}
		}
	}
	try(s.rules["*"])
	try(s.rules[n.Data])
	try(s.rules["#"+attribute(n, "id")])
	for class := range strings.FieldsSeq(attribute(n, "class")) {
		try(s.rules["."+class])
	}
	slices.SortFunc(matched, func(a, b *rule) int {
		return cmp.Or(slices.Compare(a.specificity[:], b.specificity[:]), a.order-b.order)
	})
	return matched
}
