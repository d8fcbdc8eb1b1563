package adapter

import (
	"context"
	"errors"
	"time"

	"github.com/skilltck/conformance/pkg/contract"
)

// The methods below make a conn an implementation of every profile.

func (c *conn) Info(ctx context.Context) (contract.Info, error) { return c.client.Info(ctx) }

// Log is the end of what the process wrote to stderr since it was acquired.
func (c *conn) Log() string {
	time.Sleep(2 * time.Millisecond) // stderr has a pipe of its own, and may lag behind a reply
	return c.process.log()
}

func (c *conn) Load(ctx context.Context, req contract.LoadRequest) (contract.LoadResult, error) {
	return call(ctx, c, skillsLoad, req)
}

func (c *conn) ReadResource(ctx context.Context, req contract.ResourceRequest) (contract.ResourceData, error) {
	if !c.readsResources {
		return contract.ResourceData{}, errors.ErrUnsupported
	}
	return call(ctx, c, skillsResource, req)
}

func (c *conn) List(ctx context.Context, req contract.Sources) (contract.Inventory, error) {
	return call(ctx, c, skillsList, req)
}

func (c *conn) Validate(ctx context.Context, req contract.ValidateRequest) (contract.Validation, error) {
	return call(ctx, c, skillsValidate, req)
}

func (c *conn) Catalogue(ctx context.Context, req contract.Sources) (contract.Catalogue, error) {
	return call(ctx, c, skillsCatalogue, req)
}

func (c *conn) Activate(ctx context.Context, req contract.ActivateRequest) (contract.Activation, error) {
	return call(ctx, c, skillsActivate, req)
}

func (c *conn) ParseConfig(ctx context.Context, req contract.ConfigRequest) (contract.ConfigResult, error) {
	return call(ctx, c, configParse, req)
}

func (c *conn) LoadPackage(ctx context.Context, req contract.PackageRequest) (contract.PackageResult, error) {
	return call(ctx, c, packageLoad, req)
}

func (c *conn) PackageCatalogue(ctx context.Context, req contract.LoadRequest) (contract.PackageCatalogue, error) {
	return call(ctx, c, packageCatalogue, req)
}

func (c *conn) OpenRefresh(ctx context.Context) (contract.RefreshSession, error) {
	h, err := call(ctx, c, refreshOpen, none{})
	if err != nil {
		return nil, err
	}
	return session{c, h}, nil
}

// session is a handle in the process that opened it.
type session struct {
	conn   *conn
	handle handle
}

func tell[P any](ctx context.Context, s session, m method[P, none], params P) error {
	_, err := call(ctx, s.conn, m, params, s.handle)
	return err
}

func (s session) SetTools(ctx context.Context, tools contract.ToolNames) error {
	return tell(ctx, s, refreshTools, tools)
}

func (s session) Register(ctx context.Context, skill contract.RefreshSkill) error {
	return tell(ctx, s, refreshRegister, skill)
}

func (s session) Refresh(ctx context.Context, req contract.RefreshRequest) (contract.RefreshResult, error) {
	return call(ctx, s.conn, refreshRun, req, s.handle)
}

func (s session) Summarize(ctx context.Context, counts contract.RefreshCounts) (contract.RefreshResult, error) {
	return call(ctx, s.conn, refreshSummarize, counts, s.handle)
}

func (s session) Listen(ctx context.Context) error { return tell(ctx, s, refreshListen, none{}) }

func (s session) Dispatch(ctx context.Context, n contract.Notification) error {
	return tell(ctx, s, refreshDispatch, n)
}

func (s session) Calls(ctx context.Context) (contract.ListenerCalls, error) {
	return call(ctx, s.conn, refreshCalls, none{}, s.handle)
}

func (s session) StartHook(ctx context.Context, hook contract.Hook) error {
	return tell(ctx, s, refreshHook, hook)
}

func (s session) CancelHook(ctx context.Context) error { return tell(ctx, s, refreshCancel, none{}) }

func (s session) Count(ctx context.Context) (contract.RefreshCount, error) {
	return call(ctx, s.conn, refreshCount, none{}, s.handle)
}

func (s session) Close(ctx context.Context) error { return tell(ctx, s, refreshClose, none{}) }
