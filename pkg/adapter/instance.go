package adapter

import (
	"context"
	"errors"
	"time"

	"github.com/skilltck/conformance/pkg/contract"
)

// The methods below make a process an implementation of every profile.

func (p *process) Info(ctx context.Context) (contract.Info, error) { return p.client.Info(ctx) }

// Log is the end of what the process wrote to stderr since it was acquired.
func (p *process) Log() string {
	time.Sleep(2 * time.Millisecond) // stderr has a pipe of its own, and may lag behind a reply
	return p.log()
}

func (p *process) Load(ctx context.Context, req contract.LoadRequest) (contract.LoadResult, error) {
	return call[contract.LoadResult](ctx, p, "skills/load", req)
}

func (p *process) ReadResource(ctx context.Context, req contract.ResourceRequest) (contract.ResourceData, error) {
	if !p.readsResources {
		return contract.ResourceData{}, errors.ErrUnsupported
	}
	return call[contract.ResourceData](ctx, p, "skills/resource", req)
}

func (p *process) List(ctx context.Context, req contract.Sources) (contract.Inventory, error) {
	return call[contract.Inventory](ctx, p, "skills/list", req)
}

func (p *process) Validate(ctx context.Context, req contract.ValidateRequest) (contract.Validation, error) {
	return call[contract.Validation](ctx, p, "skills/validate", req)
}

func (p *process) Catalogue(ctx context.Context, req contract.Sources) (contract.Catalogue, error) {
	return call[contract.Catalogue](ctx, p, "skills/catalogue", req)
}

func (p *process) Activate(ctx context.Context, req contract.ActivateRequest) (contract.Activation, error) {
	return call[contract.Activation](ctx, p, "skills/activate", req)
}

func (p *process) ParseConfig(ctx context.Context, req contract.ConfigRequest) (contract.ConfigResult, error) {
	return call[contract.ConfigResult](ctx, p, "config/parse", req)
}

func (p *process) LoadPackage(ctx context.Context, req contract.PackageRequest) (contract.PackageResult, error) {
	return call[contract.PackageResult](ctx, p, "package/load", req)
}

func (p *process) PackageCatalogue(ctx context.Context, req contract.LoadRequest) (contract.PackageCatalogue, error) {
	return call[contract.PackageCatalogue](ctx, p, "package/catalogue", req)
}

func (p *process) OpenRefresh(ctx context.Context) (contract.RefreshSession, error) {
	h, err := call[handle](ctx, p, "refresh/open")
	return session{p, h}, err
}

// session is a handle in the process that opened it.
type session struct {
	process *process
	handle  handle
}

// tell calls a method that has no result.
func (s session) tell(ctx context.Context, method string, params any) error {
	_, err := call[none](ctx, s.process, method, s.handle, params)
	return err
}

func (s session) Listen(ctx context.Context) error     { return s.tell(ctx, "refresh/listen", none{}) }
func (s session) CancelHook(ctx context.Context) error { return s.tell(ctx, "refresh/cancel", none{}) }
func (s session) Close(ctx context.Context) error      { return s.tell(ctx, "refresh/close", none{}) }

func (s session) SetTools(ctx context.Context, tools contract.ToolNames) error {
	return s.tell(ctx, "refresh/tools", tools)
}

func (s session) Register(ctx context.Context, skill contract.RefreshSkill) error {
	return s.tell(ctx, "refresh/register", skill)
}

func (s session) Dispatch(ctx context.Context, n contract.Notification) error {
	return s.tell(ctx, "refresh/dispatch", n)
}

func (s session) StartHook(ctx context.Context, hook contract.Hook) error {
	return s.tell(ctx, "refresh/hook", hook)
}

func (s session) Refresh(ctx context.Context, req contract.RefreshRequest) (contract.RefreshResult, error) {
	return call[contract.RefreshResult](ctx, s.process, "refresh/run", s.handle, req)
}

func (s session) Summarize(ctx context.Context, counts contract.RefreshCounts) (contract.RefreshResult, error) {
	return call[contract.RefreshResult](ctx, s.process, "refresh/summarize", s.handle, counts)
}

func (s session) Calls(ctx context.Context) (contract.ListenerCalls, error) {
	return call[contract.ListenerCalls](ctx, s.process, "refresh/calls", s.handle)
}

func (s session) Count(ctx context.Context) (contract.RefreshCount, error) {
	return call[contract.RefreshCount](ctx, s.process, "refresh/count", s.handle)
}
