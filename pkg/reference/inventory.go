package reference

import (
	"context"

	"github.com/skilltck/conformance/pkg/contract"
	"github.com/skilltck/conformance/pkg/skills"
)

var _ contract.Lister = Implementation{}

// List returns the inventory.
func (Implementation) List(_ context.Context, req contract.Sources) (contract.Inventory, error) {
	inventory := skills.ListSkills(skillOptions(req))
	skipped := make([]contract.Skip, len(inventory.Skipped))
	for i, skip := range inventory.Skipped {
		skipped[i] = contract.Skip{Location: skip.Location, Reason: string(skip.Reason)}
	}
	return contract.Inventory{Skills: contractSkills(inventory.Skills), Skipped: skipped}, nil
}
