// Package mutants measures what the kit catches. Its tests wrap the reference
// in one plausible fault at a time, and fail if the scenarios do not notice: a
// survivor means a missing scenario. They also show the converse, that an
// implementation which differs only where a specification leaves a choice is
// still conformant.
package mutants
