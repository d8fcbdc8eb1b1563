// Package skillpack reads skill packages: it validates them, classifies their
// resources and computes their Package ID. It never runs anything in them.
//
// A package is a YAML document, or a skill folder that converts to one:
//
//	name: sorter
//	description: Sorts seeds.
//	instructions: Run scripts/sort.py.
//	safe_mode: false
//	resources:
//	  scripts/sort.py: print("sorted")
//	  assets/dot.gif: !!binary R0lGODlh
//
// safe_mode is true if it is absent, and must otherwise be a real boolean. Each
// resource has a [Class], so that a skill tool need not parse paths.
//
// The ID is "pkg_skl_" and the SHA-1 of [Package.Canonical]. It is the same
// whatever the order of keys, the comments, the quoting or the Unicode form,
// and changes with any byte of any resource. It names content; it is no proof
// against forgery.
//
// A document may be 16 MiB. A folder may have 100,000 entries, 100 levels and
// 1 GiB of resources, which are hashed without being held in memory. Faults
// stop at 100.
package skillpack
