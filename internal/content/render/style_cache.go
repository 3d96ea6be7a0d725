package render

// mostCached bounds the bytes of the bodies whose styles a [StyleCache] holds.
const mostCached = 1 << 20

// A StyleCache spares the messages of one list from each parsing the styles that their mail programs repeat.
// The zero value is ready, and nil keeps nothing. It is for one goroutine.
type StyleCache struct {
	// sheets are as they were before any element was matched, by the text that they were read from.
	sheets map[string]*sheet
	size   int
}

// sheetOf gives the sheet of a body of so many bytes.
func (c *StyleCache) sheetOf(sources []styleSource, bodySize int) *sheet {
	if c == nil || bodySize > mostCached {
		return readSheet(sources)
	}
	if c.size += bodySize; c.sheets == nil || c.size > mostCached {
		c.sheets, c.size = map[string]*sheet{}, bodySize
	}
	var key []byte
	for _, source := range sources {
		key = append(append(append(key, source.css...), 0), byte(source.on)) // The HTML parser leaves no NUL in a style.
	}
	known := c.sheets[string(key)]
	if known == nil {
		known = readSheet(sources)
		c.sheets[string(key)] = known
	}
	// What is parsed later is shared, but each body counts its own work.
	return new(*known)
}
