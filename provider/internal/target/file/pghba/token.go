package pghba

import "strings"

// token is one word of a line, without its quotes.
type token struct {
	text string
	// quoted says that the word starts with a quote, so it is no keyword.
	quoted     bool
	start, end int // in the line's text
}

// field is a comma-separated list of tokens.
type field []token

func (t token) is(keyword string) bool { return !t.quoted && t.text == keyword }

// isFile reports whether the token stands for the names in another file.
func (t token) isFile() bool { return !t.quoted && len(t.text) > 1 && t.text[0] == '@' }

// scanner reads the characters of a line, but for the backslashes and line breaks
// that continue it.
type scanner struct {
	text string
	at   int
}

// peek returns the next character, or 0 at the end.
func (s *scanner) peek() byte {
	for s.at < len(s.text) && s.text[s.at] == '\\' {
		rest := strings.TrimLeft(s.text[s.at+1:], "\r")
		if rest != "" && rest[0] != '\n' {
			break
		}
		s.at = len(s.text) - len(strings.TrimPrefix(rest, "\n"))
	}
	if s.at == len(s.text) {
		return 0
	}
	return s.text[s.at]
}

func isSeparator(c byte) bool { return c == ' ' || c == '\t' || c == '\r' || c == ',' }

// next returns the next token, and whether there is one before the comment.
func (s *scanner) next() (token, bool) {
	for isSeparator(s.peek()) {
		s.at++
	}
	t := token{start: s.at, end: s.at, quoted: s.peek() == '"'}
	var text []byte
	inQuotes, justClosed := false, false
	for c := s.peek(); c != 0 && (inQuotes || !isSeparator(c) && c != '#'); c = s.peek() {
		if c != '"' || justClosed { // two quotes inside quotes are one
			text = append(text, c)
		}
		justClosed = c == '"' && inQuotes
		inQuotes = inQuotes != (c == '"')
		s.at++
		t.end = s.at
	}
	t.text = string(text)
	return t, t.end > t.start
}

// fieldsOf cuts a line into its fields. A field goes on past any spaces if a comma
// directly follows its last token.
func fieldsOf(text string) []field {
	var fields []field
	s := scanner{text: text}
	goesOn := false
	for t, ok := s.next(); ok; t, ok = s.next() {
		if !goesOn {
			fields = append(fields, nil)
		}
		fields[len(fields)-1] = append(fields[len(fields)-1], t)
		goesOn = s.peek() == ','
	}
	return fields
}

func quote(text string) string { return `"` + strings.ReplaceAll(text, `"`, `""`) + `"` }

// quoteIfNeeded returns a text so that it is read as one token.
func quoteIfNeeded(text string) string {
	if text == "" || strings.ContainsAny(text, " \t\r,#\"") || strings.HasSuffix(text, `\`) {
		return quote(text)
	}
	return text
}
