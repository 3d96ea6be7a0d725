package render

import (
	"strings"
	"sync"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"
)

// A SymbolFont draws pictures or Greek in place of Latin letters. The zero value is any other font.
type SymbolFont uint8

const (
	textFont SymbolFont = iota
	symbolFont
	wingdings
	wingdings2
	wingdings3
	webdings
	fontCount
)

// SymbolFontOf takes a font's name, or a CSS list of them.
func SymbolFontOf(family string) SymbolFont {
	first, _, _ := strings.Cut(family, ",")
	switch strings.ToLower(strings.Trim(first, `"' `)) {
	case "symbol":
		return symbolFont
	case "wingdings":
		return wingdings
	case "wingdings 2":
		return wingdings2
	case "wingdings 3":
		return wingdings3
	case "webdings":
		return webdings
	}
	return textFont
}

// Windows also gives each character of a symbol font a private code, from privateSymbols on.
const privateSymbols = 0xf000

// Decode gives the symbols that text shows in the font. Words stay, since a phone, which lacks the font, shows them as words.
func (f SymbolFont) Decode(text string) string {
	if f != textFont && latinWord().MatchString(text) {
		return f.DecodePrivate(text)
	}
	if f == textFont && !hasPrivateSymbol(text) {
		return text
	}
	return strings.Map(f.decodeRune, text)
}

// hasPrivateSymbol looks only where UTF-8 could start one.
func hasPrivateSymbol(text string) bool {
	for at := strings.IndexByte(text, 0xef); at >= 0; at = strings.IndexByte(text, 0xef) {
		if r, _ := utf8.DecodeRuneInString(text[at:]); isPrivateSymbol(r) {
			return true
		}
		text = text[at+1:]
	}
	return false
}

// DecodePrivate decodes only the private codes. In any other font it changes nothing.
func (f SymbolFont) DecodePrivate(text string) string {
	if f == textFont {
		return text
	}
	return strings.Map(func(r rune) rune {
		if isPrivateSymbol(r) {
			return f.decodeRune(r)
		}
		return r
	}, text)
}

func isPrivateSymbol(r rune) bool { return r&^0xff == privateSymbols }

// latinWord does not match a row of one symbol, such as JJJ.
var latinWord = lazyPattern(`[A-Za-z](?:[aeiouy][b-df-hj-np-tv-z]|[b-df-hj-np-tv-z][aeiouy])[a-z]`)

func (f SymbolFont) decodeRune(r rune) rune {
	if f == textFont && !isPrivateSymbol(r) {
		return r
	}
	code, ok := charmap.Windows1252.EncodeRune(r)
	if isPrivateSymbol(r) {
		code, ok = byte(r), true
		if f == textFont {
			f = usualFont(code)
		}
	}
	if f == textFont || !ok || code < ' ' || isSpace(r) {
		return r
	}
	return symbols()[f][code-' ']
}

// usualFont knows the bullets, faces, arrows and ticks that Outlook leaves in plain text, where no font is named.
func usualFont(code byte) SymbolFont {
	switch {
	case code == 0xb7:
		return symbolFont
	case strings.IndexByte("JKL\xa7\xd8\xdf\xe0\xe7\xe8\xfb\xfc\xfd\xfe", code) >= 0:
		return wingdings
	}
	return textFont
}

var symbols = sync.OnceValue(func() (table [fontCount][]rune) {
	for font, characters := range symbolCharacters {
		table[font] = []rune(characters)
	}
	return table
})

// symbolCharacters has each font's codes from 0x20 to 0xFF, with ? for one that Unicode lacks. The mapping is Unicode's, as listed by
// https://github.com/mwilliamson/dingbat-to-unicode, but ticks, boxes and arrows are the common characters of the same meaning.
var symbolCharacters = [fontCount]string{
	symbolFont: " !∀#∃%&∍()*+,-./0123456789:;<=>?" +
		"≅ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ[∴]⊥_" +
		"‾αβχδεφγηιϕκλμνοπθρστυϖωξψζ{|}~?" +
		"????????????????????????????????" +
		" ϒ′≤⁄∞ƒ♣♦♥♠↔←↑→↓°±″≥×∝∂•÷≠≡≈…⏐⎯↵" +
		"ℵℑℜ℘⊗⊕∅∩∪⊃⊇⊄⊂⊆∈∉∠∇®©™∏√⋅¬∧∨⇔⇐⇑⇒⇓" +
		"◊〈®©™∑⎛⎜⎝⎡⎢⎣⎧⎨⎩⎪\uf8ff〉∫⌠⎮⌡⎞⎟⎠⎤⎥⎦⎫⎬⎭?",
	wingdings: " 🖉✂✁👓🕭🕮🕯🕿✆🖂🖃📪📫📬📭🗀🗁🗎🗏🗐🗄⌛🖮🖰🖲🖳🖴🖫🖬✇✍" +
		"🖎✌🖏👍👎☜☞☝☟🖐☺😐☹💣🕱🏳🏱✈☼🌢❄🕆✞🕈✠✡☪☯🕉☸♈♉" +
		"♊♋♌♍♎♏♐♑♒♓🙰🙵●🔾■☐🞐❑❒🞟⧫◆❖⬩☒⮹⌘🏵🏶🙶🙷▯" +
		"🄋➀➁➂➃➄➅➆➇➈➉🄌➊➋➌➍➎➏➐➑➒➓🙢🙠🙡🙣🙞🙜🙝🙟∙•" +
		" ⭘🞆🞈🞊🞋🔿▪☐🟁🟅★🟋🟏🟓🟑⯐⌖⯎⯏⯑✪✰🕐🕑🕒🕓🕔🕕🕖🕗🕘" +
		"🕙🕚🕛⮰⮱⮲⮳⮴⮵⮶⮷🙪🙫🙕🙔🙗🙖🙐🙑🙒🙓⌫⌦⮘➢⮙⮛⮈⮊⮉⮋←" +
		"→↑↓🡬🡭🡯🡮⬅➡⬆⬇🡼🡽🡿🡾⇦⇨⇧⇩⬄⇳⬁⬀⬃⬂🢬🢭✗✓☒☑?",
	wingdings2: " 🖊🖋🖌🖍✄✀🕾🕽🗅🗆🗇🗈🗉🗊🗋🗌🗍📋🗑🗔🖵🖶🖷🖸🖭🖯🖱🖒🖓🖘🖙" +
		"🖚🖛👈👉🖜🖝🖞🖟🖠🖡👆👇🖢🖣🖑✗✓☒☑☒☒⮾⮿🛇⦸🙱🙴🙲🙳‽🙹🙺" +
		"🙻🙦🙤🙥🙧🙚🙘🙙🙛⓪①②③④⑤⑥⑦⑧⑨⑩⓿❶❷❸❹❺❻❼❽❾❿?" +
		"☉🌕☽☾⸿✝🕇🕜🕝🕞🕟🕠🕡🕢🕣🕤🕥🕦🕧🙨🙩⋅🞄⦁●○🞅🞇🞉⊙⦿🞌" +
		" ◾■☐🞑🞒🞓🞔▣🞕🞖🞗🞘⬩⬥◇🞚◈🞛🞜🞝🞞⬪⬧◊🞠◖◗⯊⯋⯀⯁" +
		"⬟⯂⬣⬢⯃⯄🞡🞢🞣🞤🞥🞦🞧🞨🞩🞪🞫🞬🞭🞮🞯🞰🞱🞲🞳🞴🞵🞶🞷🞸🞹🞺" +
		"🞻🞼🞽🞾🞿🟀🟂🟄🟆🟉🟊✶🟌🟎🟐🟒✹🟃🟇✯🟍🟔⯌⯍※⁂??????",
	wingdings3: " ⭠⭢⭡⭣⭦⭧⭩⭨⭰⭲⭱⭳⭶⭸⭻⭽⭤⭥⭪⭬⭫⭭⭍⮠⮡⮢⮣⮤⮥⮦⮧" +
		"⮐⮑⮒⮓⮀⮃⭾⭿⮄⮆⮅⮇⮏⮍⮎⮌⭮⭯⎋⌤⌃⌥␣⍽⇪⮸🢠🢡🢢🢣🢤🢥" +
		"🢦🢧🢨🢩🢪🢫🡐🡒🡑🡓🡔🡕🡗🡖🡘🡙▲▼△▽◀▶◁▷◣◢◤◥🞀🞂🞁?" +
		"🞃⯅⯆⯇⯈⮜⮞⮝⮟🠐🠒🠑🠓🠔🠖🠕🠗🠘🠚🠙🠛🠜🠞🠝🠟🠀🠂🠁🠃🠄🠆🠅" +
		" 🠈🠊🠉🠋🠠🠢🠤🠦🠨🠪🠬🢜🢝🢞🢟🠮🠰🠲🠴🠶🠸🠺🠹🠻🢘🢚🢙🢛🠼🠾🠽" +
		"🠿🡀🡂🡁🡃🡄🡆🡅🡇⮨⮩⮪⮫⮬⮭⮮⮯🡠🡢🡡🡣🡤🡥🡧🡦🡰🡲🡱🡳🡴🡵🡷" +
		"🡶🢀🢂🢁🢃🢄🢅🢇🢆🢐🢒🢑🢓🢔🢖🢕🢗???????????????",
	webdings: " 🕷🕸🕲🕶🏆🎖🖇🗨🗩🗰🗱🌶🎗🙾🙼🗕🗖🗗⏴⏵⏶⏷⏪⏩⏮⏭⏸⏹⏺🗚🗳" +
		"🛠🏗🏘🏙🏚🏜🏭🏛🏠🏖🏝🛣🔍🏔👁👂🏞🏕🛤🏟🛳🕬🕫🕨🔈🎔🎕🗬🙽🗭🗪🗫" +
		"⮔✔🚲⬜🛡📦🛱⬛🚑🛈🛩🛰🟈🕴⬤🛥🚔🗘✕❓🛲🚇🚍⛳⦸⊖🚭🗮⏐🗯🗲?" +
		"🚹🚺🛉🛊🚼👽🏋⛷🏂🏌🏊🏄🏍🏎🚘🗠🛢💰🏷💳👪🗡🗢🗣✯🖄🖅🖃🖆🖹🖺🖻" +
		" 🕰🖽🖾📋🗒🗓🕮📚🗞🗟🗃🗂🖼🎭🎜🎘🎙🎧💿🎞📷🎟🎬📽📹📾📻🎚🎛📺💻" +
		"🖥🖦🖧🕹🎮🕻🕼📟🖁🖀🖨🖩🖿🖪🗜🔒🔓🗝📥📤🕳🌣🌤🌥🌦☁🌨🌧🌩🌪🌬🌫" +
		"🌜🌡🛋🛏🍽🍸🛎🛍Ⓟ♿🛆🖈🎓🗤🗥🗦🗧🛪🐿🐦🐟🐕🐈🙬🙮🙭🙯🗺🌍🌏🌎🕊",
}
