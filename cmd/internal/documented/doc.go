// Package documented holds the promise on Go names. Its tests use each name that
// the README, docs/ or examples/ of a release show, as a user's program would.
//
// Add to the tests when the manual shows a new name. Do not edit them to follow a
// change in the code: if they no longer compile or pass, neither do users' programs.
// A name that is not here is free to change.
package documented
