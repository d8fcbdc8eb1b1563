// Package contract is what an implementation offers to the kit: one small
// interface a profile, and its data.
//
// An implementation is an [Implementation] that also has the interface of each
// profile that it claims:
//
//	loading     Loader
//	inventory   Lister
//	validation  Validator
//	activation  Activator
//	config      ConfigParser
//	refresh     Refresher
//	package     PackageLoader
//	agent       Agent
//
// Rejecting an input is a result, given in the result's own fields. A returned
// error, like a panic, means that the implementation broke: the scenario ends
// as "error", even if it expected a rejection. Methods are called concurrently.
//
// The JSON form of these types is the adapter protocol's. A field without
// omitempty or omitzero is required there.
package contract

import "context"

// Profile is a part of the specification that can be claimed by itself.
type Profile string

// The profiles.
const (
	ProfileLoading    Profile = "loading"
	ProfileInventory  Profile = "inventory"
	ProfileValidation Profile = "validation"
	ProfileActivation Profile = "activation"
	ProfileConfig     Profile = "config"
	ProfileRefresh    Profile = "refresh"
	ProfilePackage    Profile = "package"
	ProfileAgent      Profile = "agent"
)

// AllProfiles returns every profile, in the order that reports use.
func AllProfiles() []Profile { return append(Profiles(), ProfileAgent) }

// Profiles returns the profiles that a library or an adapter can claim: all but
// [ProfileAgent], which is for a whole agent.
func Profiles() []Profile {
	return []Profile{
		ProfileLoading, ProfileInventory, ProfileValidation, ProfileActivation,
		ProfileConfig, ProfileRefresh, ProfilePackage,
	}
}

// Library names the one library whose API the profile follows, for the two
// profiles about SKILL.md that the open format does not define. It is empty for
// every other profile.
func (p Profile) Library() string {
	if p == ProfileInventory || p == ProfileActivation {
		return "toolnexus"
	}
	return ""
}

// Info names an implementation and what it claims.
type Info struct {
	Name     string    `json:"name"`
	Version  string    `json:"version,omitempty"`
	Profiles []Profile `json:"profiles"`
}

// Implementation is the thing being certified.
type Implementation interface {
	Info(ctx context.Context) (Info, error)
}

// Pool is an Implementation whose instances serve one scenario at a time, such
// as adapter processes. The profile interfaces are then the instance's, and a
// scenario's timeout starts once it has an instance.
type Pool interface {
	Implementation
	// Acquire waits for an instance, which is the caller's until it calls release.
	Acquire(ctx context.Context) (instance Implementation, release func(), err error)
}

// Logger is an instance of a Pool that keeps a log, which is shown with a wrong
// answer.
type Logger interface {
	// Log returns the end of what was logged since the instance was acquired.
	Log() string
}
