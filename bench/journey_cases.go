//go:build unix

package main

func journeyCases() []benchCase {
	return []benchCase{
		noInput.command("motion routes", "motion routes model-0-0.json -o routes.geojson"),
		manyTracks.command("motion trips", "motion trips model-0-0.json @"),
		manyTracks.command("motion stops", "motion stops model-0-0.json @"),
		oneTrack.command("motion trips, one track", "motion trips model-4-13.json @"),
	}
}
