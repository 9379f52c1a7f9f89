// Package spill keeps tracks and laid-out steps on disk, so that memory stays bounded.
//
// Tracks are grouped by an external merge sort on their ids: rows are gathered until memory is full,
// written as a sorted Run, and the runs are merged. So tracks from disk come in the order that they
// have in memory, and every result is the same to the last bit.
//
// A File is a sequence of checksummed blocks. On one machine it has no name, and so cannot outlive
// its process. A cluster's files, and checkpoints, have names and end in an index of their blocks.
package spill
