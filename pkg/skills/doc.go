// Package skills finds agent skills, says why a file did not become one, and
// serves them to a model.
//
// [ListSkills] returns the inventory: every skill, and every candidate that was
// skipped, with a typed reason. [LoadSkills] and [LoadSkillsWith] run the same
// pass and build a [SkillSource]: the catalogue for a system prompt, and the
// tool that gives a model one skill's instructions.
//
// # Discovery
//
// Each root is searched for files named exactly SKILL.md, in any folder but
// node_modules and .git, to a depth of 64. Symlinks are followed, and a real
// file that is reached twice counts once. A name is enough for a file to load;
// package skillmd says how it is read. One broken file never hides another.
//
// Of two skills with one name the first wins: roots in the order given, paths
// compared segment by segment and bytewise, then the skills given as data. Files
// are read in parallel, but the result never depends on timing.
package skills
