package httpapi

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net/http"
)

// Standard returns an http.Client for libraries that need one. Its requests go to
// do, which is Client.Do or a function that calls it.
func Standard(do func(context.Context, Request) (*Response, error)) *http.Client {
	return &http.Client{
		Transport:     standard(do),
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
}

type standard func(context.Context, Request) (*Response, error)

func (do standard) RoundTrip(req *http.Request) (*http.Response, error) {
	r := Request{Method: req.Method, URL: req.URL.String(), Header: req.Header.Clone()}
	if req.Body != nil {
		body, err := io.ReadAll(req.Body)
		err = errors.Join(err, req.Body.Close())
		if err != nil {
			return nil, err
		}
		r.Body = body
	}
	reply, err := do(req.Context(), r)
	if err != nil {
		return nil, err
	}
	return &http.Response{StatusCode: reply.Status, Header: reply.Header, Body: io.NopCloser(bytes.NewReader(reply.Body)), Request: req}, nil
}
