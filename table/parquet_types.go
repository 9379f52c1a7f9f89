package table

import (
	"encoding/binary"
	"encoding/hex"
	"encoding/json"
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"
)

// A parquetColumn is a leaf of a Parquet schema, or one coordinate of a leaf of points.
type parquetColumn struct {
	name string
	leaf int
	// number is set for numbers and times, and time too for the latter.
	number func(parquet.Value) float64
	time   TimeFormat
	// whole says that the values are integers, whose digits a float64 may not hold.
	whole bool
}

func (c *parquetColumn) finite(value parquet.Value) float64 {
	if !value.IsNull() {
		if x := c.number(value); isFinite(x) {
			return x
		}
	}
	return math.NaN()
}

func (c *parquetColumn) text(value parquet.Value) string {
	switch {
	case value.IsNull():
		return ""
	case c.whole:
		return strconv.FormatInt(integerOf(value), 10)
	case c.number != nil:
		return c.time.Format(c.finite(value))
	case value.Kind() == parquet.Boolean:
		return strconv.FormatBool(value.Boolean())
	case !utf8.Valid(value.ByteArray()):
		return hex.EncodeToString(value.ByteArray())
	}
	return textOf(value.ByteArray())
}

func integerOf(value parquet.Value) int64 {
	if value.Kind() == parquet.Int32 {
		return int64(value.Int32())
	}
	return value.Int64()
}

// geoMetadata is what GeoParquet says of a file's geometry.
type geoMetadata struct {
	Primary string `json:"primary_column"`
	Columns map[string]struct {
		CRS json.RawMessage `json:"crs"`
	} `json:"columns"`
}

// axes names the coordinates. GeoParquet's default is longitude and latitude.
func (m geoMetadata) axes() [2]string {
	var crs struct{ Type string }
	if text := m.Columns[m.Primary].CRS; text == nil || (json.Unmarshal(text, &crs) == nil && crs.Type == "GeographicCRS") {
		return [2]string{"lon", "lat"}
	}
	return [2]string{"x", "y"}
}

// parquetColumns lists the leaves that have one value a row. A point geometry becomes two columns,
// unless the file has them already.
func parquetColumns(file *parquet.File) []parquetColumn {
	geo := geoMetadata{Primary: "geometry"}
	if text, ok := file.Lookup("geo"); ok {
		_ = json.Unmarshal([]byte(text), &geo) // without it, the defaults hold
	}
	var columns, place []parquetColumn
	zones := pandasZones(file)
	for _, path := range file.Schema().Columns() {
		leaf, _ := file.Schema().Lookup(path...)
		if leaf.MaxRepetitionLevel > 0 {
			continue
		}
		column := typedColumn(leaf.Node.Type())
		column.name, column.leaf = strings.Join(path, "."), leaf.ColumnIndex
		if column.time.Layout == time.RFC3339 {
			column.time.Zone = zones[column.name]
		}
		switch {
		case column.name == geo.Primary && column.number == nil:
			for axis, name := range geo.axes() {
				place = append(place, parquetColumn{name: name, leaf: column.leaf, number: func(v parquet.Value) float64 {
					return pointCoordinate(v.ByteArray(), axis)
				}})
			}
		case column.name == geo.Primary+".x", column.name == geo.Primary+".y":
			column.name = geo.axes()[column.name[len(column.name)-1]-'x']
			place = append(place, column)
		default:
			columns = append(columns, column)
		}
	}
	for _, coordinate := range place {
		if !slices.ContainsFunc(columns, func(c parquetColumn) bool { return Key(c.name) == coordinate.name }) {
			columns = append(columns, coordinate)
		}
	}
	return columns
}

// pandasZones returns the zone of each column of times that pandas wrote, since Parquet has only UTC.
func pandasZones(file *parquet.File) map[string]string {
	var frame struct {
		Columns []struct {
			Name     string `json:"field_name"`
			Metadata struct{ Timezone string }
		}
	}
	if text, ok := file.Lookup("pandas"); ok {
		_ = json.Unmarshal([]byte(text), &frame) // without it, times are in UTC
	}
	zones := map[string]string{}
	for _, column := range frame.Columns {
		zones[column.Name] = column.Metadata.Timezone
	}
	return zones
}

// pointCoordinate reads a coordinate of a point in well-known binary, of any dimension and with or
// without PostGIS's SRID. Other geometries give NaN.
func pointCoordinate(wkb []byte, axis int) float64 {
	if len(wkb) < 21 {
		return math.NaN()
	}
	var order binary.ByteOrder = binary.LittleEndian
	if wkb[0] == 0 {
		order = binary.BigEndian
	}
	const hasSRID = 0x20000000
	kind, at := order.Uint32(wkb[1:]), 5+8*axis
	if kind&hasSRID != 0 {
		at += 4
	}
	if (kind&0xffff)%1000 != 1 || len(wkb) < at+8 {
		return math.NaN()
	}
	return math.Float64frombits(order.Uint64(wkb[at:]))
}

func typedColumn(t parquet.Type) parquetColumn {
	var logical format.LogicalTypeValue
	if annotation := t.LogicalType(); annotation != nil {
		logical = annotation.Value
	}
	counting := func(layout string, unit time.Duration) parquetColumn {
		perSecond := int64(time.Second / unit)
		return parquetColumn{time: TimeFormat{Layout: layout}, number: func(v parquet.Value) float64 {
			n := integerOf(v)
			return float64(n/perSecond) + float64(n%perSecond)/float64(perSecond)
		}}
	}
	switch logical := logical.(type) {
	case *format.TimestampType:
		return counting(time.RFC3339, logical.Unit.Value.Duration())
	case *format.TimeType:
		return counting(time.TimeOnly, logical.Unit.Value.Duration())
	case *format.DateType:
		return parquetColumn{time: TimeFormat{Layout: time.DateOnly}, number: func(v parquet.Value) float64 { return float64(v.Int32()) * secondsPerDay }}
	case *format.DecimalType:
		return parquetColumn{number: func(v parquet.Value) float64 { return unscaled(v) / math.Pow10(int(logical.Scale)) }}
	case *format.IntType:
		if !logical.IsSigned && t.Kind() == parquet.Int32 {
			return parquetColumn{number: func(v parquet.Value) float64 { return float64(v.Uint32()) }}
		}
	}
	switch t.Kind() {
	case parquet.Int32, parquet.Int64:
		return parquetColumn{whole: true, number: func(v parquet.Value) float64 { return float64(integerOf(v)) }}
	case parquet.Int96: // Spark's timestamps: nanoseconds, then a Julian day
		return parquetColumn{time: ISOTime(), number: func(v parquet.Value) float64 {
			const julian1970 = 2440588
			words := v.Int96()
			return (float64(words[2])-julian1970)*secondsPerDay + float64(uint64(words[1])<<32|uint64(words[0]))/1e9
		}}
	case parquet.Float:
		return parquetColumn{number: func(v parquet.Value) float64 { return float64(v.Float()) }}
	case parquet.Double:
		return parquetColumn{number: parquet.Value.Double}
	}
	return parquetColumn{}
}

// unscaled returns the digits of a decimal, which are an integer or big-endian two's complement.
func unscaled(value parquet.Value) float64 {
	if kind := value.Kind(); kind == parquet.Int32 || kind == parquet.Int64 {
		return float64(integerOf(value))
	}
	digits := value.ByteArray()
	n := new(big.Int).SetBytes(digits)
	if len(digits) > 0 && digits[0] >= 0x80 {
		n.Sub(n, new(big.Int).Lsh(big.NewInt(1), uint(8*len(digits))))
	}
	x, _ := n.Float64()
	return x
}
