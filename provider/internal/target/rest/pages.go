package rest

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/go-openapi/jsonpointer"
	"github.com/vfaronov/httpheader"

	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/diag"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/httpapi"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/target"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/value"
)

// pager is Paging with its defaults. Its style is "" if there is none.
type pager struct {
	style, parameter string
	firstPage        int
	pointer, total   value.Path
}

func newPager(p *Paging, f *faults) pager {
	if p == nil {
		return pager{}
	}
	is := func(styles ...string) bool { return slices.Contains(styles, p.Style) }
	f.If(is(""), "paging.style", "give one of link, nextUrl, cursor, page, offset")
	f.If(is("nextUrl", "cursor") && p.Pointer == "", "paging.pointer", "say where the reply has its %s, as in /meta/next", p.Style)
	f.If(is("link", "page", "offset") && p.Pointer != "", "paging.pointer", "only nextUrl and cursor take it; leave it out")
	f.If(is("link", "nextUrl") && p.Parameter != "", "paging.parameter", "only cursor, page and offset take it; leave it out")
	f.If(!is("page", "") && p.FirstPage != nil, "paging.firstPage", "only page takes it; leave it out")
	return pager{
		style: p.Style, parameter: cmp.Or(p.Parameter, p.Style), firstPage: *cmp.Or(p.FirstPage, new(1)),
		pointer: f.pointer("paging.pointer", p.Pointer), total: f.pointer("paging.totalPointer", p.TotalPointer),
	}
}

// page is one reply to a GET of the list.
type page struct {
	*httpapi.Response
	document any
	elements []any
	total    int  // of all pages; -1 if the API does not tell
	partial  bool // by its status or its Content-Range
}

// listing is all pages.
type listing struct {
	first    page
	elements []any
	pages    int
}

func (l *list) readPages(ctx context.Context) (all listing, err error) {
	var previous []any
	size, visited := 0, map[string]bool{}
	for at := l.url; at != nil; {
		if all.pages == value.MaxPages {
			return all, diag.New(diag.Failed, "%w; ask for larger pages in [[target.rest.query]]", value.ErrTooManyPages)
		}
		p, err := l.readPage(ctx, at, all.pages == 0)
		if err != nil {
			return all, err
		}
		size += len(p.Body)
		if size > value.MaxBytes {
			return all, fmt.Errorf("the pages together are %w", value.ErrTooLarge)
		}
		if visited[at.String()] || len(previous) > 0 && reflect.DeepEqual(previous, p.elements) {
			return all, diag.At("target.rest.paging", "page %d repeats an earlier one; check its [[parameter]], [[pointer]] and [[firstPage]], or give [[totalPointer]]", all.pages+1)
		}
		all.pages++
		if all.pages == 1 {
			all.first = p
		}
		if p.total >= 0 && all.first.total >= 0 && p.total != all.first.total {
			return all, fmt.Errorf("%w: the total went from %d to %d between pages", target.ErrStale, all.first.total, p.total)
		}
		visited[at.String()], previous, all.elements = true, p.elements, append(all.elements, p.elements...)
		at, err = l.next(p, all)
		if err != nil {
			return all, err
		}
	}
	if all.first.partial && all.pages == 1 && all.first.total != len(all.elements) {
		return all, diag.At("target.rest.paging", "the reply (HTTP %d) says that its %d items are only a part of the list; describe how to read the rest, or ask for all in [[target.rest.query]]",
			all.first.Status, len(all.elements))
	}
	if total := all.first.total; total >= 0 && total != len(all.elements) {
		return all, diag.At("target.rest.paging", "the pages hold %d items of %d; correct it, unless %w", len(all.elements), total, target.ErrStale)
	}
	return all, nil
}

func isHTML(body []byte) bool {
	return bytes.HasPrefix(bytes.TrimLeft(body, "\ufeff \t\r\n"), []byte("<"))
}

func (l *list) readPage(ctx context.Context, at *url.URL, first bool) (p page, err error) {
	p.Response, err = l.send(ctx, http.MethodGet, at, nil, "")
	if err != nil {
		return p, err
	}
	switch {
	case !p.OK() && !first:
		return p, l.refusal("paging", p.Response)
	case isGone(p.Response) && !isHTML(p.Body):
		// A proxy's page says nothing of the list, and must not drop it from the state.
		return p, fmt.Errorf("%w: %w", target.ErrNotFound, l.refusal("url", p.Response))
	case !p.OK():
		return p, l.refusal("url", p.Response)
	case isHTML(p.Body):
		return p, diag.At("target.rest.url", "the reply is an HTML page, not JSON; give the URL of the API, and its credentials in [[restHeaders]] if that is a sign-in page")
	case p.Status == http.StatusAccepted:
		return p, diag.At("target.rest.url", "the reply is a 202, which holds a job and not the list; give a URL that returns the items at once")
	case p.Header.Get("Content-Encoding") != "" && !json.Valid(p.Body):
		return p, diag.At("restHeaders", "the reply is compressed in a way that was not asked for, or only by an Accept-Encoding here; take that header out")
	case p.Status == http.StatusNoContent && l.spec.OmitsEmpty:
		p.total = -1
		return p, nil
	}
	// The parser's words are left out, since they quote the reply.
	p.document, err = parse(p.Body)
	if err != nil {
		return p, diag.At("target.rest.url", "the reply, of %d bytes, is not JSON; give the URL of a JSON API", len(p.Body))
	}
	p.elements, err = l.array(p.document)
	if err != nil {
		return p, err
	}
	p.partial, p.total = announcedPart(p.Response)
	if len(l.pager.total) > 0 {
		found := l.pager.total.Get(p.document)
		p.total, err = strconv.Atoi(text(found))
		if err != nil || p.total < 0 {
			return p, diag.At("target.rest.paging.totalPointer", "it finds %s, not the number of all items; correct it", value.Kind(found))
		}
	}
	return p, nil
}

// itemRange is a Content-Range that counts items, such as "items 0-24/319" or "0-24/319".
var itemRange = regexp.MustCompile(`^(\w+[ =])?(\d+)-(\d+)/(\d+)$`)

// announcedPart reports whether HTTP itself says that a reply holds only some of
// the items, and if so how many there are in all, or else -1.
func announcedPart(reply *httpapi.Response) (partial bool, total int) {
	found := itemRange.FindStringSubmatch(reply.Header.Get("Content-Range"))
	if found == nil || strings.HasPrefix(found[1], "bytes") {
		return reply.Status == http.StatusPartialContent, -1
	}
	first, _ := strconv.Atoi(found[2])
	last, _ := strconv.Atoi(found[3])
	total, _ = strconv.Atoi(found[4])
	if last-first+1 >= total {
		return false, -1
	}
	return true, total
}

func (l *list) array(document any) ([]any, error) {
	found := l.pointer.Get(document)
	if elements, ok := found.([]any); ok {
		return elements, nil
	}
	advice := diag.Textf("correct it")
	if arrays := arraysIn(document, "", searchDepth); len(arrays) > 0 {
		advice = diag.Textf("the reply has arrays at %q", arrays[:min(len(arrays), 8)])
	}
	// Even an API that omits the array has the object that would hold it.
	inObject := len(l.pointer) == 0
	if !inObject {
		_, inObject = l.pointer[:len(l.pointer)-1].Get(document).(value.Object)
	}
	if found == nil && inObject {
		if l.spec.OmitsEmpty {
			return nil, nil
		}
		advice = diag.Textf("%s; if this is how the API shows an empty list, set [[omitsEmpty]]", advice)
	}
	return nil, diag.At("target.rest.pointer", "%q finds %s in the reply, not an array; %s", l.spec.Pointer, value.Kind(found), advice)
}

const searchDepth = 4

// arraysIn returns pointers to the arrays near the top of a document.
func arraysIn(v any, at string, depth int) (pointers []string) {
	switch v := v.(type) {
	case []any:
		return []string{at}
	case value.Object:
		for _, key := range value.Keys(v) {
			if depth > 0 {
				pointers = append(pointers, arraysIn(v[key], at+"/"+jsonpointer.Escape(key), depth-1)...)
			}
		}
	}
	return pointers
}

// next returns the URL of the page after p, or nil.
func (l *list) next(p page, all listing) (*url.URL, error) {
	switch style := l.pager.style; style {
	case "", "link":
		links := httpheader.Link(p.Header, p.URL)
		at := slices.IndexFunc(links, func(link httpheader.LinkElem) bool { return link.Rel == "next" })
		if at < 0 {
			return nil, nil
		}
		if style == "" {
			return nil, diag.At("target.rest.paging", "the reply links to a further page; set [[paging.style]] to link")
		}
		return l.pointedTo(p, links[at].Target.String())
	case "page", "offset":
		if len(p.elements) == 0 || p.total >= 0 && len(all.elements) >= p.total {
			return nil, nil
		}
		if style == "page" {
			return l.withParameter(strconv.Itoa(l.pager.firstPage + all.pages)), nil
		}
		return l.withParameter(strconv.Itoa(len(all.elements))), nil
	default:
		found := l.pager.pointer.Get(p.document)
		switch {
		case found == nil || found == "":
			return nil, nil
		case text(found) == "":
			return nil, diag.At("target.rest.paging.pointer", "it finds %s, not a %s; correct it", value.Kind(found), style)
		case style == "cursor":
			return l.withParameter(text(found)), nil
		}
		return l.pointedTo(p, text(found))
	}
}

func (l *list) withParameter(content string) *url.URL {
	u, query := *l.url, l.url.Query()
	query.Set(l.pager.parameter, content)
	u.RawQuery = query.Encode()
	return &u
}

// pointedTo lets a reply lead only to an origin that the user has named.
func (l *list) pointedTo(p page, reference string) (*url.URL, error) {
	u, err := p.URL.Parse(reference)
	if err == nil {
		u, err = httpapi.ParseURL(u.String())
	}
	if err != nil {
		return nil, diag.At("target.rest.paging", "what the reply gives as the next page is not a URL; check the [[style]] and the [[pointer]]")
	}
	if origin := httpapi.Origin(u); origin != httpapi.Origin(l.url) && l.headers[origin] == nil {
		return nil, diag.New(diag.Failed, "the next page is on another server, %s; to trust it, list that origin in the provider's [[restHeaders]], with the headers that it may get", origin)
	}
	return u, nil
}
