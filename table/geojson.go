package table

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
)

// A feature is GeoJSON's, or that of OGC Moving Features. Its numbers keep their spelling.
type feature struct {
	Type       string                     `json:"type"`
	ID         json.RawMessage            `json:"id"`
	Geometry   *geometry                  `json:"geometry"`
	Moving     *geometry                  `json:"temporalGeometry"`
	Properties map[string]json.RawMessage `json:"properties"`
}

type geometry struct {
	Type        string          `json:"type"`
	Coordinates json.RawMessage `json:"coordinates"`
	Datetimes   json.RawMessage `json:"datetimes"`
}

// vertexTimeKeys are the properties under which programs put the time of each vertex of a line.
var vertexTimeKeys = []string{"datetimes", "times", "coordTimes", "timestamps", "time", "timestamp"}

// namesDegrees reports whether an old-style crs member is longitude and latitude.
func namesDegrees(crs []byte) bool {
	return string(crs) == "null" || slices.ContainsFunc([]string{"CRS84", "CRS83", "4326", "4269", "4258", "4283", "4979"},
		func(code string) bool { return bytes.Contains(crs, []byte(code)) })
}

// positions returns the vertices of a geometry, and whether it has a list of them.
func (g *geometry) positions() (positions [][]json.Number, isLine bool, err error) {
	switch g.Type {
	case "Point":
		positions = make([][]json.Number, 1)
		err = json.Unmarshal(g.Coordinates, &positions[0])
	case "LineString", "MultiPoint", "MovingPoint":
		err = json.Unmarshal(g.Coordinates, &positions)
	case "MultiLineString":
		var lines [][][]json.Number
		err = json.Unmarshal(g.Coordinates, &lines)
		positions = slices.Concat(lines...)
	default:
		return nil, false, fmt.Errorf("its geometry has the type %s, and only Point, LineString and the like are read", quote(g.Type))
	}
	if err != nil {
		return nil, false, fmt.Errorf("its coordinates are not the numbers of a %s", g.Type)
	}
	return positions, g.Type != "Point", nil
}

// feature gives a row for each vertex. A property with an element for each vertex is shared out
// among them. A line's rows also have its id or number, as the column feature.
func (d *jsonDocument) feature(f feature) error {
	positions, isLine := make([][]json.Number, 1), false
	if f.Properties == nil {
		f.Properties = map[string]json.RawMessage{}
	}
	if f.Moving != nil {
		f.Geometry, f.Properties["datetimes"] = f.Moving, f.Moving.Datetimes
	}
	if f.Geometry != nil {
		var err error
		if positions, isLine, err = f.Geometry.positions(); err != nil {
			return err
		}
	}
	var nested map[string]json.RawMessage
	if json.Unmarshal(f.Properties["coordinateProperties"], &nested) == nil {
		delete(f.Properties, "coordinateProperties")
		maps.Copy(f.Properties, nested)
	}
	if isLine && f.ID == nil {
		f.ID = []byte(strconv.Itoa(d.elements))
	}
	if f.ID != nil {
		f.Properties["feature"] = f.ID
	}
	shared := make([]string, len(d.keys.names))
	var keys []string
	lists := map[string][]string{}
	for _, key := range slices.Sorted(maps.Keys(f.Properties)) {
		value := f.Properties[key]
		if len(value) == 0 {
			continue
		}
		isList, name := isLine && value[0] == '[', key
		if isList && slices.Contains(vertexTimeKeys, key) {
			name = "timestamp"
		}
		var list []string
		walker := jsonWalker{text: textOf(value), path: []byte(key)}
		if err := walker.value(1, func(path, scalar string) {
			if isList {
				list = append(list, scalar)
			} else {
				shared = d.keys.set(shared, path, scalar)
			}
		}); err != nil {
			return err
		}
		if isList && len(list) == len(positions) {
			keys, lists[name] = append(keys, name), list
		} else if isList && name != key {
			return fmt.Errorf("it has %d %s for %d positions", len(list), key, len(positions))
		}
	}
	axes := []string{"lon", "lat", "ele", "timestamp"} // kepler.gl keeps the time as a fourth coordinate
	if d.projected || f.Properties["x"] != nil && f.Properties["lon"] == nil && len(positions) == 1 && len(positions[0]) > 0 &&
		string(f.Properties["x"]) == positions[0][0].String() {
		axes[0], axes[1] = "x", "y"
	}
	for i, position := range positions {
		cells := slices.Clone(shared)
		for axis, x := range position[:min(len(position), len(axes))] {
			cells = d.keys.set(cells, axes[axis], x.String())
		}
		for _, key := range keys {
			cells = d.keys.set(cells, key, lists[key][i])
		}
		if err := d.emit(cells); err != nil {
			return err
		}
	}
	return nil
}
