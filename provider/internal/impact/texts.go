package impact

import (
	"slices"
	"strconv"
	"strings"
)

// There is no end of texts, but a few stand for all. Take a text that fits some
// patterns, keep the characters that those patterns spell, and put a filler that
// no pattern spells for each run of the others. The result fits those patterns,
// and no pattern that the first text did not. So it is enough to try, for each
// pattern and each pair of patterns, the ways in which their parts can be laid
// over one another.

const (
	otherText = "other"
	// maxBlendSteps bounds the work on pairs of patterns. Past it, a pattern that
	// is more than a prefix counts as not understood.
	maxBlendSteps = 2_000_000
)

func (a *axis) fold(text string) string {
	if a.Fold {
		return strings.ToLower(text)
	}
	return text
}

func (a *axis) foldAll(parts []string) []string {
	if !a.Fold {
		return parts
	}
	folded := make([]string, len(parts))
	for i, part := range parts {
		folded[i] = a.fold(part)
	}
	return folded
}

func (a *axis) noteGlob(parts []string) {
	if len(parts) > 1 {
		a.globs = append(a.globs, a.foldAll(parts))
		a.mixed = a.mixed || !isPrefix(parts)
		return
	}
	if a.spelled == nil {
		a.spelled = map[string]string{}
	}
	if _, known := a.spelled[a.fold(parts[0])]; !known {
		a.spelled[a.fold(parts[0])] = parts[0]
	}
}

func isPrefix(parts []string) bool { return len(parts) == 2 && parts[1] == "" }

// representatives returns texts that stand for all.
func (a *axis) representatives() []string {
	slices.SortFunc(a.globs, slices.Compare)
	a.globs = slices.CompactFunc(a.globs, slices.Equal)
	filler := a.filler()
	// Two texts that no rule names let two fields be the same or differ.
	texts := []string{filler, otherText}
	for n := 2; len(texts) < 4; n++ {
		if _, named := a.spelled[otherText+strconv.Itoa(n)]; !named {
			texts = append(texts, otherText+strconv.Itoa(n))
		}
	}
	for text := range a.spelled {
		texts = append(texts, text)
	}
	for _, parts := range a.globs {
		texts = append(texts, strings.Join(parts, filler))
	}
	if !a.mixed {
		return texts
	}
	b := blender{filler: filler, steps: maxBlendSteps}
	for i, parts := range a.globs {
		for _, other := range a.globs {
			if !isPrefix(parts) && (isPrefix(other) || slices.Compare(other, a.globs[i]) > 0) && b.steps > 0 {
				b.blend("", strings.Join(parts, filler), strings.Join(other, filler))
			}
		}
	}
	slices.Sort(b.texts)
	b.texts = slices.Compact(b.texts)
	// Each pattern is then tried on each text.
	if a.tooMany = b.steps <= 0 || len(b.texts)*len(a.globs) > 10*maxBlendSteps; a.tooMany {
		return texts
	}
	return append(texts, b.texts...)
}

// filler returns a character that no text or pattern of the field has.
func (a *axis) filler() string {
	used := map[rune]bool{}
	use := func(text string) {
		for _, r := range text {
			used[r] = true
		}
	}
	for text := range a.spelled {
		use(text)
	}
	for _, parts := range a.globs {
		use(strings.Join(parts, ""))
	}
	for _, r := range "x_zq0123456789~" {
		if !used[r] {
			return string(r)
		}
	}
	r := '\u4e00' // The characters from here on have no letter case.
	for used[r] {
		r++
	}
	return string(r)
}

// blender lists the ways to lay two patterns over one another. It takes them with
// the filler for their wildcards.
type blender struct {
	filler string
	steps  int
	texts  []string
}

func (b *blender) blend(done, p, q string) {
	if b.steps--; b.steps <= 0 {
		return
	}
	restP, wildP := strings.CutPrefix(p, b.filler)
	restQ, wildQ := strings.CutPrefix(q, b.filler)
	switch {
	case p == "" && q == "":
		b.texts = append(b.texts, done)
	case wildP && wildQ:
		b.blend(done+b.filler, restP, q)
		b.blend(done+b.filler, p, restQ)
	case wildP:
		b.blend(done, restP, q)
		if q != "" {
			b.blend(done+q[:1], p, q[1:])
		}
	case wildQ:
		b.blend(done, q, p)
	case p != "" && q != "" && p[0] == q[0]:
		b.blend(done+p[:1], p[1:], q[1:])
	}
}

// appendFitting appends the ranks of the texts that fit a pattern.
func (a *axis) appendFitting(spans []span, parts []string) []span {
	i, _ := slices.BinarySearch(a.texts, parts[0])
	for ; i < len(a.texts) && strings.HasPrefix(a.texts[i], parts[0]); i++ {
		if fits(a.texts[i], parts) {
			spans = append(spans, span{count32(i), count32(i)})
		}
		if len(parts) == 1 {
			break
		}
	}
	return spans
}

// fits takes each inner part at its first place, which never spoils a match.
func fits(text string, parts []string) bool {
	if len(parts) == 1 {
		return text == parts[0]
	}
	rest, begins := strings.CutPrefix(text, parts[0])
	rest, ok := strings.CutSuffix(rest, parts[len(parts)-1])
	for _, part := range parts[1 : len(parts)-1] {
		if begins && ok {
			_, rest, ok = strings.Cut(rest, part)
		}
	}
	return begins && ok
}
