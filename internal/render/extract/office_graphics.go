package extract

import (
	"fmt"
	"strings"

	"github.com/m365mail/m365mail/internal/render"
)

// graphics gives the words of a part's diagrams and the figures of its charts, which are stored apart from it.
func (f *officeFile) graphics(links relations) string {
	var out strings.Builder
	drawing := slide{officeFile: f} // Their text is written as a slide's is.
	for _, part := range links.of("diagramData") {
		if !f.full(out.Len()) {
			out.WriteString(drawing.text(f.element(part, "dataModel")))
		}
	}
	for _, part := range links.of("chart") {
		if !f.full(out.Len()) {
			chart := f.element(part, "chart")
			fmt.Fprintf(&out, "[chart] %s\n%s\n", strings.TrimSpace(drawing.text(chart.child("title"))), render.Table(chartRows(chart)))
		}
	}
	return out.String()
}

// chartRows gives a row for each series, under the categories of the first.
func chartRows(chart *element) [][]string {
	var rows [][]string
	for _, series := range chart.find("ser") {
		if rows == nil {
			rows = append(rows, append([]string{""}, seriesValues(series, "cat", "xVal")...))
		}
		name := strings.Join(seriesValues(series, "tx"), " ")
		rows = append(rows, append([]string{name}, seriesValues(series, "val", "yVal")...))
	}
	return rows
}

// maxChartGap bounds the empty cells before one point of a chart.
const maxChartGap = 100

// seriesValues gives the points of the lists that have the names. An empty cell has no point, so each is placed by its index.
func seriesValues(series *element, names ...string) []string {
	var values []string
	for _, name := range names {
		list := series.child(name)
		if literal := list.child("v"); literal != nil {
			values = append(values, literal.text)
		}
		for _, point := range list.find("pt") {
			if gap := point.number("idx") - len(values); gap > 0 && gap <= maxChartGap {
				values = append(values, make([]string, gap)...)
			}
			values = append(values, point.child("v").content())
		}
	}
	return values
}
