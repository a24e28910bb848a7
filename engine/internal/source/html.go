package source

import (
	"bytes"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/JohannesKaufmann/dom"
	"github.com/JohannesKaufmann/html-to-markdown/v2/converter"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/base"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/commonmark"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/strikethrough"
	tables "github.com/JohannesKaufmann/html-to-markdown/v2/plugin/table"
	"golang.org/x/net/html"
	"golang.org/x/net/html/charset"
)

// readHTML leaves out what a reader would not see, and the menus. A page that is not UTF-8 is in the encoding that it declares.
func readHTML(f file) (_ string, err error) {
	data := f.data
	if !utf8.Valid(data) {
		encoding, _, _ := charset.DetermineEncoding(data, "")
		if data, err = encoding.NewDecoder().Bytes(data); err != nil {
			return "", fmt.Errorf("it is not in the encoding that it declares (%w); save it as UTF-8", err)
		}
	}
	page, err := html.Parse(bytes.NewReader(bytes.TrimPrefix(data, []byte("\ufeff"))))
	if err != nil {
		return "", fmt.Errorf("it cannot be parsed (%w); save its text from a browser", err)
	}
	for _, node := range dom.AllNodes(page) {
		simplify(node)
	}
	tablePlugin := tables.NewTablePlugin(
		tables.WithHeaderPromotion(true), tables.WithSkipEmptyRows(true), tables.WithCellPaddingBehavior(tables.CellPaddingBehaviorMinimal))
	markdown, err := converter.NewConverter(converter.WithPlugins(
		base.NewBasePlugin(), commonmark.NewCommonmarkPlugin(commonmark.WithListEndComment(false)),
		strikethrough.NewStrikethroughPlugin(), tablePlugin,
	)).ConvertNode(page)
	return strings.ReplaceAll(string(markdown), "&amp;", "&"), err
}

func simplify(node *html.Node) {
	style := strings.ReplaceAll(strings.ToLower(dom.GetAttributeOr(node, "style", "")), " ", "")
	_, isHidden := dom.GetAttribute(node, "hidden")
	switch name := dom.NodeName(node); {
	case isHidden, strings.Contains(style, "display:none"), name == "nav", name == "svg", name == "template":
		dom.RemoveNode(node)
	case name == "img":
		dom.ReplaceNode(node, &html.Node{Type: html.TextNode, Data: " " + dom.GetAttributeOr(node, "alt", "") + " "})
	case name == "a" && !strings.HasPrefix(dom.GetAttributeOr(node, "href", ""), "http"): // A relative address tells nothing.
		dom.UnwrapNode(node)
	case name == "summary", name == "dt", name == "figcaption": // Each would run into the text after it.
		node.Data = "p"
	case name == "sup":
		dom.ReplaceNode(node, &html.Node{Type: html.TextNode, Data: raised(dom.CollectText(node))})
	case name == "td", name == "th": // A table that only lays out a page is not kept as one, and its cells would run together.
		node.AppendChild(&html.Node{Type: html.TextNode, Data: " "})
	}
}
