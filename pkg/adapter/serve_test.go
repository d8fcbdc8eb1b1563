package adapter_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/skilltck/conformance/pkg/adapter"
	"github.com/skilltck/conformance/pkg/contract"
	"github.com/skilltck/conformance/pkg/reference"
)

type tiny struct{}

func (tiny) Info(context.Context) (contract.Info, error) {
	return contract.Info{Name: "tiny", Profiles: []contract.Profile{contract.ProfileLoading}}, nil
}

func (tiny) Load(_ context.Context, req contract.LoadRequest) (contract.LoadResult, error) {
	return contract.LoadResult{Skills: []contract.Skill{{Name: "sorter", Location: req.Dirs[0] + "/sorter/SKILL.md"}}}, nil
}

// An adapter's main function passes os.Stdin.
func ExampleServe() {
	requests := strings.NewReader(`{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocol":1}}
{"jsonrpc":"2.0","id":2,"method":"skills/load","params":{"dirs":["/skills"]}}`)
	if err := adapter.Serve(context.Background(), tiny{}, requests, os.Stdout); err != nil {
		log.Fatal(err)
	}
	// Output:
	// {"jsonrpc":"2.0","id":1,"result":{"protocol":1,"name":"tiny","profiles":["loading"]}}
	// {"jsonrpc":"2.0","id":2,"result":{"skills":[{"name":"sorter","location":"/skills/sorter/SKILL.md"}]}}
}

type cannotOpen struct{ tiny }

func (cannotOpen) OpenRefresh(context.Context) (contract.RefreshSession, error) {
	return nil, errors.New("out of handles")
}

func TestABadRequestGetsAnErrorAndServingGoesOn(t *testing.T) {
	request := func(method, params string) string {
		return fmt.Sprintf(`{"jsonrpc":"2.0","id":"a","method":%q,"params":%s}`+"\n", method, params)
	}
	open, closeIt := request("refresh/open", "{}"), request("refresh/close", `{"handle":"1"}`)
	for _, c := range []struct {
		impl     contract.Implementation
		in, want string
	}{
		{tiny{}, "hello\n", `"id":null,"error":{"code":-32700`},
		{tiny{}, request("skills/sow", "{}"), `"id":"a","error":{"code":-32601,"message":"unknown method \"skills/sow\""`},
		{tiny{}, request("skills/list", "{}"), "is not a contract.Lister"},
		{tiny{}, open, "is not a contract.Refresher"},
		{tiny{}, request("skills/load", `{"dirs":3}`), `"code":-32602`},
		{tiny{}, request("skills/load", `{"dirs":[]}`), `"code":-32603,"message":"the implementation panicked`},
		{tiny{}, request("config/parse", `{"text":null,"path":null}`), `exactly one of \"text\" and \"path\"`},
		{tiny{}, request("config/parse", `{"text":"","env":[]}`), `"code":-32602`},
		{cannotOpen{}, open, "out of handles"},
		{reference.Implementation{}, open + open + closeIt + closeIt, `the handle \"1\" is not open`},
	} {
		var out bytes.Buffer
		in := c.in + `{"jsonrpc":"2.0","method":"initialize"}` + "\n" + request("initialize", "{}")
		require.NoError(t, adapter.Serve(t.Context(), c.impl, strings.NewReader(in), &out))
		replies := strings.Split(strings.TrimSpace(out.String()), "\n")
		require.Len(t, replies, strings.Count(c.in, "\n")+1, "a notification gets no reply")
		assert.Contains(t, replies[len(replies)-2], c.want)
		assert.Contains(t, replies[len(replies)-1], `"protocol":1`)
	}
}

func TestServeEndsWhenItsStreamsOrContextDo(t *testing.T) {
	broken := errors.New("broken")
	require.ErrorIs(t, adapter.Serve(t.Context(), tiny{}, iotest.ErrReader(broken), io.Discard), broken)
	r, w := io.Pipe()
	r.CloseWithError(broken)
	require.ErrorIs(t, adapter.Serve(t.Context(), tiny{}, strings.NewReader("{\n"), w), broken)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	assert.ErrorIs(t, adapter.Serve(ctx, tiny{}, strings.NewReader("{\n"), io.Discard), context.Canceled)
}
