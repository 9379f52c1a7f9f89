//go:build unix

package main

func stateCases() []benchCase {
	return []benchCase{
		manyTracks.command("motion fit, two states", "motion fit @ --states 2 -o out.json"),
		manyTracks.command("motion fit, a covariate", "motion fit @ --covariate x -o out.json"),
		noInput.command("motion fields", "motion fields model-0-0.json"),
	}
}
